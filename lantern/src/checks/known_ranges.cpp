#include "checks/known_ranges.h"

#include <ATen/TracerMode.h>
#include <ATen/ops/aminmax.h>
#include <ATen/ops/stack.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <limits>

#include "base/handles.h"
#include "base/recording.h"
#include "base/weak_table.h"
#include "base/wrappers.h"

namespace lantern {
namespace {

// Scanning this many elements takes about as long as launching a kernel or two.
constexpr int64_t kFewElements = int64_t{1} << 16;

thread_local bool may_measure = true;

struct Known {
  Range range;
  c10::ScalarType dtype;
  int64_t version;
};

using WeakStorage = c10::weak_intrusive_ptr<c10::StorageImpl>;

// Never destroyed: tensors may be used while the process exits.
WeakTable<WeakStorage, Known>& table() {
  static auto* const instance = new WeakTable<WeakStorage, Known>;
  return *instance;
}

bool is_tracked(const at::Tensor& tensor) {
  return is_on_gpu(tensor) && has_range(tensor) && tensor.has_storage() && !tensor.is_neg() &&
         !tensor.is_inference();
}

bool fills_storage(const at::Tensor& tensor) {
  return tensor.is_non_overlapping_and_dense() && tensor.nbytes() == tensor.storage().nbytes();
}

std::optional<Range> range_in(const std::optional<Known>& known, const at::Tensor& tensor) {
  const bool holds =
      known && known->dtype == tensor.scalar_type() && known->version == tensor._version();
  return holds ? std::optional(known->range) : std::nullopt;
}

void store(const at::Tensor& tensor, const Range& range) {
  table().set(tensor.storage().getWeakStorageImpl(),
              {range, tensor.scalar_type(), tensor._version()});
}

// Whether the dtype holds every whole number of the range, so that no rounding can leave it.
bool survives_conversion(const Range& range, c10::ScalarType dtype) {
  const auto is_within = [&](int bits, bool is_signed = true) {
    const int64_t limit = (int64_t{1} << bits) - 1;
    return !range.outside(is_signed ? -limit : 0, limit);
  };
  if (range.may_be_nan && !c10::isFloatingType(dtype)) return false;
  switch (dtype) {
    case at::kLong:
    case at::kDouble:
      return is_within(53);
    case at::kInt:
      return is_within(31);
    case at::kFloat:
      return is_within(24);
    case at::kShort:
      return is_within(15);
    case at::kByte:
      return is_within(8, /*is_signed=*/false);
    case at::kChar:
    case at::kHalf:
    case at::kBFloat16:
      return is_within(7);
    default:
      return false;
  }
}

Range scan_integers(const at::Tensor& tensor) {
  const bool is_ready = tensor.is_cpu() && tensor.scalar_type() == at::kLong;
  const at::Tensor held = (is_ready ? tensor : tensor.to(at::kCPU, at::kLong)).resolve_neg();
  const auto dense = held.expect_contiguous();
  const c10::ArrayRef<int64_t> values(static_cast<const int64_t*>(dense->const_data_ptr()),
                                      dense->numel());
  int64_t low = values[0];
  int64_t high = values[0];
  for (const int64_t value : values) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  Range range{low, high, low, high, false, false};
  for (const int64_t value : values) {
    const bool is_inner = value != low && value != high;
    range.inner_low = std::min(range.inner_low, is_inner ? value : high);
    range.inner_high = std::max(range.inner_high, is_inner ? value : low);
    range.may_be_zero |= value == 0;
  }
  return range.tidied();
}

// What scan_integers() does, where the tensor is.
Range reduce_integers(const at::Tensor& tensor) {
  const at::Tensor values = tensor.to(at::kLong);
  const auto [low, high] = at::aminmax(values);
  const at::Tensor is_inner = values.ne(low).logical_and(values.ne(high));
  const at::Tensor found =
      at::stack({low, values.where(is_inner, high).min(), values.where(is_inner, low).max(), high,
                 values.all().to(at::kLong)})
          .cpu();
  const auto* at = static_cast<const int64_t*>(found.const_data_ptr());
  return Range{at[0], at[1], at[2], at[3], at[4] == 0, false}.tidied();
}

std::pair<double, double> extremes_of(const at::Tensor& tensor) {
  if (tensor.numel() == 1) {
    const auto value = tensor.item<double>();
    return {value, value};
  }
  // No kernel reduces float8.
  const auto [low, high] = at::aminmax(tensor.element_size() == 1 ? tensor.to(at::kFloat) : tensor);
  if (tensor.is_cpu()) return {low.item<double>(), high.item<double>()};
  const at::Tensor both = at::stack({low, high}).cpu();
  return {both[0].item<double>(), both[1].item<double>()};
}

Range reduce_reals(const at::Tensor& tensor) {
  static constexpr double kFar = 0x1p62;
  const auto [low, high] = extremes_of(tensor);
  const bool has_nan = std::isnan(low) || std::isnan(high);
  const auto whole = [](double x) { return static_cast<int64_t>(std::clamp(x, -kFar, kFar)); };
  return has_nan ? Range::between(whole(-kFar), whole(kFar), true)
                 : Range::between(whole(std::floor(low)), whole(std::ceil(high)));
}

}  // namespace

bool has_range(const at::Tensor& tensor) {
  if (is_wrapper(tensor)) return has_range(underlying(tensor));
  return tensor.defined() && tensor.layout() == at::kStrided && !tensor.is_meta() &&
         !tensor.is_nested() && !tensor._is_zerotensor() && tensor.numel() > 0 &&
         (tensor.is_floating_point() || c10::isIntegralType(tensor.scalar_type(), true));
}

std::optional<Range> known_range(const at::Tensor& tensor) {
  if (is_wrapper(tensor)) return known_range(underlying(tensor));
  if (!has_range(tensor)) return std::nullopt;
  const c10::ScalarType dtype = tensor.scalar_type();
  if (dtype == at::kBool) return Range::between(0, 1);
  if (tensor.is_cpu()) {
    const bool is_worth_it =
        dtype == at::kLong || dtype == at::kInt || tensor.numel() <= kFewElements;
    return is_worth_it ? std::optional(measured_range(tensor)) : std::nullopt;
  }
  if (!is_tracked(tensor)) return std::nullopt;
  return range_in(table().find(tensor.storage().unsafeGetStorageImpl()), tensor);
}

WithoutMeasuring::WithoutMeasuring() { may_measure = false; }

WithoutMeasuring::~WithoutMeasuring() { may_measure = true; }

Range measured_range(const at::Tensor& tensor) {
  if (is_wrapper(tensor)) return measured_range(underlying(tensor));
  if (!may_measure && is_on_gpu(tensor)) fail(LANTERN_ERROR_RUNTIME, "a range is not known");
  const c10::NoGradGuard no_grad;
  const at::tracer::impl::NoTracerDispatchMode no_trace;
  const Unrecorded unrecorded;
  const Untransformed untransformed;
#if __has_include(<ATen/core/Dimname.h>)
  const at::NoNamesGuard no_names;
#endif
  const Range range = tensor.is_floating_point()                          ? reduce_reals(tensor)
                      : tensor.is_cpu() || tensor.numel() <= kFewElements ? scan_integers(tensor)
                                                                          : reduce_integers(tensor);
  note_range(tensor, range);
  return range;
}

void note_range(const at::Tensor& tensor, const std::optional<Range>& range) {
  if (is_wrapper(tensor)) return note_range(underlying(tensor), range);
  if (range && is_tracked(tensor) && fills_storage(tensor) &&
      survives_conversion(*range, tensor.scalar_type())) {
    store(tensor, *range);
  }
}

std::optional<Range> forget_range(const at::Tensor& tensor) {
  if (is_wrapper(tensor)) return forget_range(underlying(tensor));
  if (!is_on_gpu(tensor) || !tensor.has_storage()) return std::nullopt;
  const std::optional<Known> known = table().take(tensor.storage().unsafeGetStorageImpl());
  return known && is_tracked(tensor) ? range_in(known, tensor) : std::nullopt;
}

void note_write(const at::Tensor& tensor, const std::optional<Range>& before,
                const std::optional<Range>& written) {
  if (is_wrapper(tensor)) return note_write(underlying(tensor), before, written);
  if (!written || !is_tracked(tensor) || !survives_conversion(*written, tensor.scalar_type()))
    return;
  if (fills_storage(tensor)) {
    store(tensor, *written);
  } else if (before) {
    store(tensor, before->joined(*written));
  }
}

void tensor_bounds(lantern_tensor tensor, int32_t measure, lantern_bounds* bounds) {
  const at::Tensor self = tensor_of(tensor);
  *bounds = {};
  if (!has_range(self)) return;
  if (const std::optional<Range> range = measure ? measured_range(self) : known_range(self)) {
    *bounds = {1, range->may_be_nan, range->lowest, range->highest};
  }
}

}  // namespace lantern
