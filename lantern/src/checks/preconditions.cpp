#include "checks/preconditions.h"

#include <ATen/EmptyTensor.h>
#include <ATen/ScalarOps.h>
#include <ATen/TracerMode.h>
#include <ATen/ops/result_type.h>

#include <algorithm>
#include <limits>
#include <string_view>

#include "base/error.h"
#include "base/recording.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "checks/observer.h"
#include "checks/value_checks.h"

namespace lantern {
namespace {

using Values = c10::ArrayRef<c10::IValue>;

template <typename... Parts>
void require(bool holds, const Parts&... message) {
  if (!holds) fail(LANTERN_ERROR_VALUE, message...);
}

bool mentions(const c10::FunctionSchema& schema, std::string_view text) {
  return schema.name().find(text) != std::string::npos;
}

at::Tensor as_tensor(const c10::IValue& value) {
  return value.isTensor() ? value.toTensor() : at::native::wrapped_scalar_tensor(value.toScalar());
}

// The kernels that these checks guard refuse other layouts themselves, or have no values to read.
bool is_readable(const at::Tensor& tensor) {
  return tensor.layout() == at::kStrided && !tensor.is_meta() && !tensor.is_quantized() &&
         tensor.numel() > 0;
}

// Convolution, pooling and shuffling kernels cut these to 32 bits or multiply them, and then divide
// by zero or never end.
void integers_fit_32_bits(const Call& call) {
  for (size_t i = 0; i < call.stack.size(); ++i) {
    const c10::IValue& argument = call.stack[i];
    for (const c10::IValue& item : argument.isList() ? argument.toListRef() : Values(argument)) {
      if (item.isInt() && item.toInt() != static_cast<int32_t>(item.toInt())) {
        fail(LANTERN_ERROR_VALUE, "`", call.schema.arguments()[i].name(),
             "` must be below 2^31, not ", item.toInt());
      }
    }
  }
}

// oneDNN computes the sizes of a transposed convolution's result in 32 bits.
void spread_input_fits_32_bits(const Call& call) {
  if (call["transposed"].isBool() && !call["transposed"].toBool()) return;
  const at::Tensor& input = call["input"].toTensor();
  const auto strides = call["stride"].toListRef();
  const int64_t rank = std::min(call["weight"].toTensor().dim() - 2, input.dim());
  for (int64_t i = 0; i < rank && !strides.empty(); ++i) {
    const int64_t stride = strides[std::min<size_t>(i, strides.size() - 1)].toInt();
    const double size = static_cast<double>(input.size(i - rank)) * static_cast<double>(stride);
    require(input.size(i - rank) < 2 || size < 0x1p31,
            "`stride` times the input's size must be below 2^31");
  }
}

void lists_are_complete(const Call& call) {
  for (size_t i = 0; i < call.stack.size(); ++i) {
    const c10::Argument& parameter = call.schema.arguments()[i];
    if (!parameter.N() || !call.stack[i].isList()) continue;
    const auto given = static_cast<int64_t>(call.stack[i].toListRef().size());
    require(given == *parameter.N(), "`", parameter.name(), "` must have ", *parameter.N(),
            " numbers, not ", given);
  }
}

bool keeps_fraction(const Call& call) {
  return call.schema.argumentIndexWithName("rounding_mode") && call.stack[2].isNone();
}

// A GPU divides an integer by zero without a word, and gives any number.
void divisor_is_not_zero(const Call& call) {
  const auto is_there = [](const c10::IValue& x) {
    return x.isTensor() && is_on_gpu(x.toTensor());
  };
  if (keeps_fraction(call) || !(is_there(call.stack[0]) || is_there(call.stack[1]))) return;
  const at::Tensor top = as_tensor(call.stack[0]);
  const at::Tensor bottom = as_tensor(call.stack[1]);
  if (!c10::isIntegralType(at::result_type(top, bottom), /*includeBool=*/false)) return;
  const auto passes = [](const Range& range) { return !range.may_be_zero; };
  if (top.numel() > 0 && has_range(bottom) && !passes(range_for_check(bottom, passes))) {
    // The CPU's kernel says the same.
    fail(LANTERN_ERROR_RUNTIME, "ZeroDivisionError");
  }
}

// The processor traps on the one integer quotient that overflows.
void quotient_fits(const Call& call) {
  const c10::IValue& divisor = call.stack[1];
  if (keeps_fraction(call)) return;
  if (divisor.isDouble() || (divisor.isInt() && static_cast<int32_t>(divisor.toInt()) != -1))
    return;
  at::Tensor top = as_tensor(call.stack[0]);
  const at::Tensor bottom = as_tensor(divisor);
  const c10::ScalarType dtype = at::result_type(top, bottom);
  if ((dtype != at::kInt && dtype != at::kLong) || !top.is_cpu() || !bottom.is_cpu()) return;
  if (top.is_sparse()) top = top._values();
  if (!is_readable(top) || !is_readable(bottom)) return;
  const at::Tensor is_minus_one = bottom.to(dtype).eq(-1);
  if (!holds_anywhere(is_minus_one)) return;
  const int64_t lowest =
      dtype == at::kInt ? std::numeric_limits<int32_t>::min() : std::numeric_limits<int64_t>::min();
  require(!holds_anywhere(top.to(dtype).eq(lowest).logical_and(is_minus_one)), "dividing ", lowest,
          " by -1 overflows. Convert the tensor to a floating dtype first.");
}

void exponent_can_be_negated(const Call& call) {
  require(call["n"].toInt() > std::numeric_limits<int64_t>::min(), "`n` must be above -2^63");
}

// Apple's GPUs have no float64.
at::Tensor widened(const at::Tensor& x) { return (x.is_mps() ? x.cpu() : x).to(at::kDouble); }

// Each element takes this many steps of a loop that cannot be interrupted.
constexpr double kMostSteps = 1e6;

void degree_is_moderate(const Call& call) {
  const at::Tensor degree = as_tensor(call["n"]);
  if (!is_readable(degree) || degree.is_complex()) return;
  require(!holds_anywhere(widened(degree).gt(kMostSteps)),
          "the degree `n` must be at most a million");
}

// The series for zeta(x, q) steps from q up to 9, unless q is whole.
void series_is_short(const at::Tensor& start, const char* name) {
  if (!is_readable(start) || !start.is_floating_point()) return;
  const at::Tensor q = widened(start);
  require(!holds_anywhere(q.lt(-kMostSteps).logical_and(q.ne(q.floor()))), "`", name,
          "` must hold no fraction below -1e6");
}

void zeta_is_quick(const Call& call) { series_is_short(as_tensor(call["other"]), "other"); }

void polygamma_is_quick(const Call& call) {
  // The series serves from order 2 on, and each derivative raises the order.
  const at::Tensor& self = call["self"].toTensor();
  if (call["n"].toInt() > 1 || self.requires_grad()) series_is_short(self, "self");
}

// LAPACK's balancing step writes out of bounds otherwise.
void matrix_is_finite(const Call& call) {
  const at::Tensor& matrix = call.stack[0].toTensor();
  require(!is_readable(matrix) || !holds_anywhere(matrix.isfinite().logical_not()),
          "the matrix must not contain infinities or NaNs");
}

// A negative pivot marks a block of two rows, and stands at both.
void ldl_pivots_are_rows(const Call& call) {
  const at::Tensor& given = call["pivots"].toTensor();
  if (!is_readable(given) || given.dim() == 0) return;
  const Untransformed untransformed;
  const at::Tensor pivots = all_samples(given).to(at::kCPU, at::kLong).contiguous();
  const int64_t rows = pivots.size(-1);
  const auto* pivot = static_cast<const int64_t*>(pivots.const_data_ptr());
  for (int64_t i = 0; i < pivots.numel(); i += pivot[i] < 0 ? 2 : 1) {
    const bool is_paired = (i + 1) % rows != 0 && pivot[i + 1] == pivot[i];
    require(pivot[i] >= -rows && pivot[i] <= rows && (pivot[i] > 0 || (pivot[i] < 0 && is_paired)),
            "`pivots` must be those that `linalg_ldl_factor()` returned with `LD`");
  }
}

// libtorch's own test of the bounds overflows.
void offset_is_addressable(const Call& call) {
  const c10::IValue& offset = call["storage_offset"];
  require(!offset.isInt() || offset.toInt() < (int64_t{1} << 48),
          "`storage_offset` is beyond the end of any storage");
}

// The kernel would read the source's bytes as the other dtype.
void source_has_same_dtype(const Call& call) {
  if (!call["source"].isTensor()) return;
  const c10::ScalarType own = call["self"].toTensor().scalar_type();
  const c10::ScalarType given = call["source"].toTensor().scalar_type();
  require(own == given, "`source` must have the dtype of `self`, which is ", own, ", not ", given,
          ". Convert it with `$to()`, or use `$set_data()` to take its dtype too.");
}

// These give the tensor its new shape and then grow its memory. If that fails, the shape stays.
void storage_can_grow(const Call& call) {
  const at::Tensor& self = call["self"].toTensor();
  const at::Tensor& owner = call["source"].isTensor() ? call["source"].toTensor() : self;
  if (is_wrapper(self) || is_wrapper(owner)) refuse_in_transform("A tensor cannot be resized");
  const c10::IValue& model = call["the_template"];
  if (!owner.has_storage() || owner.is_meta() || (!model.isTensor() && !call["size"].isList())) {
    return;
  }
  const auto sizes = model.isTensor() ? model.toTensor().sizes().vec() : call["size"].toIntVector();
  const auto strides =
      call["stride"].isList() ? call["stride"].toIntVector() : std::vector<int64_t>();
  const int64_t offset = owner.storage_offset() +
                         (call["storage_offset"].isInt() ? call["storage_offset"].toInt() : 0);
  const auto is_negative = [](int64_t number) { return number < 0; };
  at::detail::check_size_nonnegative(sizes);
  require(offset >= 0 && std::none_of(strides.begin(), strides.end(), is_negative),
          "`storage_offset` and `stride` cannot be negative");
  if (std::count(sizes.begin(), sizes.end(), 0) > 0) return;
  const size_t bytes =
      strides.empty() ? at::detail::computeStorageNbytesContiguous(sizes, self.itemsize(), offset)
                      : at::detail::computeStorageNbytes(sizes, strides, self.itemsize(), offset);
  const c10::Storage& storage = owner.storage();
  if (bytes <= storage.nbytes()) return;
  require(!call["source"].isTensor(),
          "`storage_offset`, `size` and `stride` reach past the end of `source`. Ask for fewer "
          "elements, or give a larger `source`.");
  require(storage.resizable() && storage.allocator() != nullptr,
          "this tensor's memory cannot grow. Resize a `$clone()` of it.");
  storage.allocator()->allocate(bytes);
}

// Counts that a kernel follows through memory. Gives their sum along the last dimension.
at::Tensor checked_total(const at::Tensor& counts, const char* name) {
  at::Tensor total = widened(counts).sum(-1);
  require(!holds_anywhere(counts.lt(0)), "`", name, "` cannot be negative");
  require(!holds_anywhere(total.gt(0x1p53)), "`", name, "` adds up to more than memory can hold");
  return total;
}

void repeats_are_counts(const Call& call) {
  const c10::IValue& repeats = call["repeats"];
  if (!repeats.isTensor() || !is_readable(repeats.toTensor())) return;
  at::Tensor counts = repeats.toTensor().cpu();
  // One count stands for all, and each of them adds to the total.
  if (counts.numel() == 1 && call["self"].isTensor()) {
    const at::Tensor& self = call["self"].toTensor();
    const std::optional<int64_t> dim = self.dim() > 0 ? dimension_of(call) : std::nullopt;
    counts = counts.to(at::kDouble).mul(dim ? self.size(*dim) : self.numel());
  }
  const at::Tensor total = checked_total(counts, "repeats");
  require(!call["output_size"].isInt() || !holds_anywhere(total.ne(call["output_size"].toInt())),
          "`output_size` must be the sum of `repeats`");
}

void segments_are_inside(const Call& call) {
  const int64_t size = call["data"].toTensor().size(call["axis"].toInt());
  for (const char* name : {"lengths", "offsets"}) {
    if (!call[name].isTensor()) continue;
    at::Tensor counts = call[name].toTensor();
    require(counts.dim() > 0 && counts.numel() > 0, "`", name, "` cannot be empty");
    if (!is_readable(counts)) continue;
    if (name == std::string_view("offsets")) {
      counts = counts.diff(1, -1, counts.narrow(-1, 0, 1).mul(0));
    }
    require(!holds_anywhere(checked_total(counts, name).gt(size)), "`", name,
            "` passes the end of `data`");
  }
}

// Their test for overlapping memory reads a storage, which such a tensor lacks.
void none_is_mkldnn(const Call& call) {
  for (const c10::IValue& argument : call.stack) {
    require(!argument.isTensor() || !argument.toTensor().is_mkldnn(),
            "this operator takes no mkldnn tensor. Call `$to_dense()` on it.");
  }
}

// The other layouts' kernels check this themselves.
void mkldnn_window_moves(const Call& call) {
  if (!call.stack[0].isTensor() || !call.stack[0].toTensor().is_mkldnn()) return;
  for (const char* name : {"kernel_size", "stride", "output_size"}) {
    if (!call[name].isList()) continue;
    for (const c10::IValue& size : call[name].toListRef()) {
      require(size.toInt() > 0, "`", name, "` must be positive");
    }
  }
}

void distances_have_a_derivative(const Call& call) {
  const at::Tensor& points = call["self"].toTensor();
  require(!points.requires_grad() || points.dim() != 2 || points.size(0) > 0,
          "a matrix with no rows has no distances to differentiate. Call `$detach()` on it.");
}

// Only the CPU's kernel looks before it writes there.
void noise_fits(const Call& call) {
  const at::Tensor& self = call["self"].toTensor();
  require(!is_on_gpu(self) || call["noise"].toTensor().sizes() == self.sizes(),
          "`noise` must have the shape of `self`");
}

// The GPU's kernels divide by its sizes.
void gpu_input_has_elements(const Call& call) {
  const at::Tensor& input = call.stack[0].toTensor();
  require(!is_on_gpu(input) || input.numel() > 0, "`", call.schema.arguments()[0].name(),
          "` cannot be empty on a GPU");
}

// These leave the compressed indices of a new tensor unset, and other kernels follow them.
void layout_is_not_compressed(const Call& call) {
  const bool has_model = call.stack[0].isTensor();
  const c10::Layout own = has_model ? call.stack[0].toTensor().layout() : at::kStrided;
  const c10::Layout layout = call["layout"].toOptional<c10::Layout>().value_or(own);
  if (layout == at::kStrided || layout == at::kSparse || layout == at::kMkldnn) return;
  require(layout == at::kJagged || (layout == own && mentions(call.schema, "_like")),
          "a new tensor with a compressed sparse `layout` can only be zeros. Use `torch_zeros()`, "
          "or convert a dense tensor.");
}

void has_tensors(const Call& call) {
  require(!call["tensors"].toListRef().empty(), "`tensors` cannot be empty");
}

// The sampler would reject its draws for ever.
void trials_are_finite(const Call& call) {
  const at::Tensor& count = call["count"].toTensor();
  require(!is_readable(count) || !holds_anywhere(count.isfinite().logical_not()),
          "`count` must be finite");
}

void heads_can_be_shared(const Call& call) {
  if (!call["enable_gqa"].isBool() || !call["enable_gqa"].toBool()) return;
  for (const char* name : {"key", "value"}) {
    require(call[name].toTensor().size(-3) > 0, "`", name, "` must have at least one head");
  }
}

void sample_has_a_class(const Call& call) {
  require(call["self"].toTensor().dim() != 1 || call["target"].toTensor().numel() > 0,
          "`target` is empty, but the input holds one sample");
}

// A recurrent layer splits the product of each weight into its gates without counting them.
void check_gates(const Call& call, const at::Tensor& weight, const at::Tensor& state) {
  const int64_t gates = mentions(call.schema, "lstm") ? 4 : mentions(call.schema, "gru") ? 3 : 1;
  require(weight.dim() == 2 && state.size(-1) > 0 && weight.size(0) == gates * state.size(-1),
          "a weight has shape ", weight.sizes(), ", but a hidden state of size ", state.size(-1),
          " needs a matrix with ", gates * state.size(-1), " rows");
}

// For an LSTM, the cell state: projections change the size of the other.
at::Tensor last_state(const Call& call) {
  if (call["hx"].isTensor()) return call["hx"].toTensor();
  require(call["hx"].toListRef().size() == 2, "`hx` must be a list of two tensors");
  return call["hx"].toListRef()[1].toTensor();
}

void cell_weights_fit(const Call& call) {
  const at::Tensor state = last_state(call);
  require(call["input"].toTensor().dim() == 2 && state.dim() == 2,
          "`input` and `hx` must be matrices, with a row for each sample");
  for (const char* name : {"w_ih", "w_hh"}) check_gates(call, call[name].toTensor(), state);
}

void layer_weights_fit(const Call& call) {
  const at::Tensor state = last_state(call);
  const bool is_packed = call["batch_sizes"].isTensor();
  require(call.stack[0].toTensor().dim() == (is_packed ? 2 : 3) && state.dim() == 3,
          "the input and `hx` have the wrong number of dimensions");
  const auto weights = call["params"].toListRef();
  const int64_t layers = call["num_layers"].toInt();
  const int64_t directions = call["bidirectional"].toBool() ? 2 : 1;
  require(layers > 0 && layers <= state.size(0) && layers * directions == state.size(0),
          "`hx` must hold a state for each layer and direction");
  const size_t each = weights.size() / state.size(0);
  const size_t least = call["has_biases"].toBool() ? 4 : 2;
  require(each >= least && each <= least + 1 && weights.size() % each == 0,
          "`params` must hold the weights of every layer and direction");
  for (size_t i = 0; i < weights.size(); i += each) {
    check_gates(call, weights[i].toTensor(), state);
    check_gates(call, weights[i + 1].toTensor(), state);
    for (size_t bias = i + 2; bias < i + least; ++bias) {
      require(weights[bias].toTensor().numel() == weights[i].toTensor().size(0),
              "a bias must have an element for each row of its weight");
    }
  }
  require(weights[0].toTensor().size(1) == call.stack[0].toTensor().size(-1),
          "the first weight must have a column for each feature of the input");
}

struct Rule {
  std::string_view operators;
  Precondition precondition;
};

constexpr Rule kRules[] = {
    // NOLINT(modernize-avoid-c-arrays): sized by its contents
    {"pixel_shuffle pixel_unshuffle", integers_fit_32_bits},
    {"conv_transpose* convolution _convolution", spread_input_fits_32_bits},
    {"reflection_pad* replication_pad* max_unpool2d max_unpool3d", lists_are_complete},
    {"floor_divide fmod remainder", quotient_fits},
    {"floor_divide fmod remainder", divisor_is_not_zero},
    {"rrelu_with_noise*", noise_fits},
    {"matrix_power linalg_matrix_power", exponent_can_be_negated},
    {"*_polynomial_*", degree_is_moderate},
    {"special_zeta", zeta_is_quick},
    {"polygamma special_polygamma", polygamma_is_quick},
    {"linalg_eigvals", matrix_is_finite},
    {"linalg_ldl_solve", ldl_pivots_are_rows},
    {"as_strided* set", offset_is_addressable},
    {"set", source_has_same_dtype},
    {"resize resize_as set", storage_can_grow},
    {"repeat_interleave", repeats_are_counts},
    {"index_* scatter* put masked_scatter", none_is_mkldnn},
    {"*avg_pool* *max_pool*", mkldnn_window_moves},
    {"nonzero_static ctc_loss", gpu_input_has_elements},
    {"empty ones full rand randn randint new_empty new_ones new_full", layout_is_not_compressed},
    {"empty_like ones_like full_like rand_like randn_like randint_like", layout_is_not_compressed},
    {"align_tensors", has_tensors},
    {"binomial", trials_are_finite},
    {"pdist", distances_have_a_derivative},
    {"segment_reduce", segments_are_inside},
    {"scaled_dot_product_attention", heads_can_be_shared},
    {"nll_loss nll_loss_nd cross_entropy_loss", sample_has_a_class},
    {"lstm_cell gru_cell rnn_relu_cell rnn_tanh_cell", cell_weights_fit},
    {"lstm gru rnn_relu rnn_tanh", layer_weights_fit},
};

}  // namespace

std::vector<Precondition> preconditions_of(const c10::FunctionSchema& schema) {
  const auto has = [&](const char* name) { return schema.argumentIndexWithName(name).has_value(); };
  std::vector<Precondition> found;
  if (has("dilation") || has("kernel_size")) found.push_back(integers_fit_32_bits);
  if (has("rounding_mode") && is_among("div divide", schema)) {
    found.insert(found.end(), {quotient_fits, divisor_is_not_zero});
  }
  for (const Rule& rule : kRules) {
    if (is_among(rule.operators, schema)) found.push_back(rule.precondition);
  }
  if (const Precondition check = value_check_of(schema)) found.push_back(check);
  return found;
}

bool reads_values(Precondition precondition, c10::ScalarType dtype) {
  const auto is_one_of = [&](std::initializer_list<Precondition> others) {
    return std::find(others.begin(), others.end(), precondition) != others.end();
  };
  const bool is_whole = c10::isIntegralType(dtype, /*includeBool=*/true);
  if (is_one_of({quotient_fits, divisor_is_not_zero, ldl_pivots_are_rows, repeats_are_counts,
                 segments_are_inside})) {
    return is_whole;
  }
  return is_one_of({degree_is_moderate, zeta_is_quick, polygamma_is_quick, matrix_is_finite,
                    trials_are_finite}) ||
         value_check_reads(precondition, is_whole);
}

bool needs_only_ranges(Precondition precondition) {
  return precondition == quotient_fits || precondition == divisor_is_not_zero ||
         is_check_of_ranges(precondition);
}

void check_preconditions(const std::vector<Precondition>& preconditions, const Call& call) {
  // What a check computes belongs in no trace, and must not trip over the names of dimensions.
  const at::tracer::impl::NoTracerDispatchMode no_trace;
#if __has_include(<ATen/core/Dimname.h>)
  const at::NoNamesGuard no_names;
#endif
  const Unrecorded unrecorded;
  for (const Precondition precondition : preconditions) precondition(call);
  if (check_observer) check_observer->saw_preconditions(preconditions, call);
}

}  // namespace lantern
