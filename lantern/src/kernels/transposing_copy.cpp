// copy_() follows one side's order, and so misses the cache at every element of the other. This
// goes through tiles of the first and last dimensions that fit the cache on both sides.

#include "kernels/transposing_copy.h"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "base/parallel.h"

namespace lantern {
namespace {

constexpr int64_t kTile = 64;
constexpr int64_t kFewestElements = 65536;

int64_t tiles_along(int64_t size) { return (size + kTile - 1) / kTile; }

// The target's elements are adjacent along `near`, and the source's along `far`.
template <typename To, typename From>
void copy_tile(const at::Tensor& target, const at::Tensor& source, int64_t near, int64_t far,
               int64_t tile) {
  auto* to = static_cast<To*>(target.data_ptr());
  const auto* from = static_cast<const From*>(source.const_data_ptr());
  const auto enter = [&](int64_t dim, int64_t step) {
    const int64_t count = (target.size(dim) + step - 1) / step;
    const int64_t start = tile % count * step;
    tile /= count;
    to += start * target.stride(dim);
    from += start * source.stride(dim);
    return std::min(step, target.size(dim) - start);
  };
  const int64_t width = enter(near, kTile);
  const int64_t height = enter(far, kTile);
  for (int64_t dim = 1; dim + 1 < target.dim(); ++dim) enter(dim, 1);

  const int64_t to_stride = target.stride(far);
  const int64_t from_stride = source.stride(near);
  for (int64_t i = 0; i < height; ++i, to += to_stride, ++from) {
    for (int64_t j = 0; j < width; ++j) to[j] = static_cast<To>(from[j * from_stride]);
  }
}

using CopyTile = decltype(&copy_tile<float, double>);

// The pairs between R's vectors and the usual dtypes, and the operands of large products.
CopyTile copier_for(c10::ScalarType to, c10::ScalarType from) {
  if (to == at::kFloat && from == at::kDouble) return copy_tile<float, double>;
  if (to == at::kDouble && from == at::kFloat) return copy_tile<double, float>;
  if (to == at::kFloat && from == at::kFloat) return copy_tile<float, float>;
  if (to == at::kDouble && from == at::kDouble) return copy_tile<double, double>;
  if (to == at::kFloat && from == at::kInt) return copy_tile<float, int32_t>;
  if (to == at::kLong && from == at::kInt) return copy_tile<int64_t, int32_t>;
  if (to == at::kLong && from == at::kLong) return copy_tile<int64_t, int64_t>;
  return nullptr;
}

bool is_plain(const at::Tensor& x) {
  return x.is_cpu() && x.has_storage() && !x.is_neg() && !x._is_zerotensor();
}

}  // namespace

void copy_across_orders(const at::Tensor& target, const at::Tensor& source) {
  // Values are converted on the host: Apple's GPUs have no float64.
  if (!source.is_cpu()) return copy_across_orders(target, source.cpu());
  if (!target.is_cpu() && !target.is_meta()) {
    const bool is_ready = source.dtype() == target.dtype() && source.is_contiguous();
    const at::Tensor staged =
        is_ready ? source : at::empty(source.sizes(), target.options().device(at::kCPU));
    if (!is_ready) copy_across_orders(staged, source);
    target.copy_(staged);
    return;
  }
  const CopyTile copy = copier_for(target.scalar_type(), source.scalar_type());
  const int64_t last = target.dim() - 1;
  const bool may_tile = copy && last > 0 && target.numel() >= kFewestElements && is_plain(target) &&
                        is_plain(source) && target.sizes() == source.sizes();
  const int64_t near = may_tile && target.stride(0) == 1 ? 0 : last;
  const int64_t far = last - near;
  if (!may_tile || target.stride(near) != 1 || source.stride(far) != 1 ||
      target.size(near) * target.size(far) < kTile) {
    target.copy_(source);
    return;
  }

  const int64_t planes = target.numel() / target.size(near) / target.size(far);
  const int64_t count = planes * tiles_along(target.size(near)) * tiles_along(target.size(far));
  const int64_t grain = std::max<int64_t>(1, count * kFewestElements / target.numel());
  in_parallel(count, grain, [&](int64_t tile) { copy(target, source, near, far, tile); });
}

}  // namespace lantern
