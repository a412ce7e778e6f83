#include "checks/value_checks.h"

#include <ATen/ExpandUtils.h>
#include <c10/core/GradMode.h>

#include "base/error.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "checks/observer.h"

namespace lantern {
namespace {

using c10::IValue;

// libtorch refuses any other by itself.
bool holds_positions(const IValue& value) {
  return value.isTensor() && has_range(value.toTensor()) &&
         c10::isIntegralType(value.toTensor().scalar_type(), /*includeBool=*/false);
}

std::optional<int64_t> value_outside(const at::Tensor& tensor, int64_t low, int64_t high,
                                     std::optional<int64_t> exempt = std::nullopt) {
  const auto passes = [&](const Range& range) { return !range.outside(low, high, exempt); };
  return range_for_check(tensor, passes).outside(low, high, exempt);
}

// --- Indices. These are checked on every device, so that all give the same error. ---

// `dim` is that of the message, if there is one.
void require_below(const IValue& positions, int64_t size, std::optional<int64_t> dim,
                   bool counts_from_end = false) {
  if (!holds_positions(positions)) return;
  const auto bad = value_outside(positions.toTensor(), counts_from_end ? -size : 0, size - 1);
  if (!bad) return;
  fail(LANTERN_ERROR_INDEX, "index ", *bad, " is out of bounds for ",
       dim ? c10::str("dimension ", *dim) : "a dimension", " with size ", size,
       *bad < 0 && !counts_from_end ? ". This operator does not count from the end." : "");
}

template <bool CountsFromEnd>
void index_is_in_dim(const Call& call) {
  const at::Tensor& self = call.stack[0].toTensor();
  const IValue& index = call["index"].isNone() ? call["indices"] : call["index"];
  if (self.is_nested()) return;
  if (call["dim"].isNone()) return require_below(index, self.numel(), std::nullopt, CountsFromEnd);
  if (const std::optional<int64_t> dim = dimension_of(call)) {
    require_below(index, self.dim() == 0 ? 1 : self.size(*dim), dim, CountsFromEnd);
  }
}

// The derivative by the value selects the same positions, and cannot count from the end.
void filled_index_is_in_dim(const Call& call) {
  const IValue& value = call["value"];
  const bool is_differentiated = value.isTensor() && value.toTensor().requires_grad() &&
                                 c10::GradMode::is_enabled() && is_on_gpu(call["self"].toTensor());
  if (is_differentiated) return index_is_in_dim<false>(call);
  index_is_in_dim<true>(call);
}

void indices_are_in_dims(const Call& call) {
  if (!call["indices"].isList() || call.stack[0].toTensor().is_nested()) return;
  const at::Tensor& self = call.stack[0].toTensor();
  int64_t dim = 0;
  for (const IValue& index : call["indices"].toListRef()) {
    if (dim >= self.dim()) return;
    const bool is_mask = index.isTensor() && (index.toTensor().scalar_type() == at::kBool ||
                                              index.toTensor().scalar_type() == at::kByte);
    if (!is_mask) require_below(index, self.size(dim), dim, /*counts_from_end=*/true);
    dim += is_mask ? index.toTensor().dim() : 1;
  }
}

void indices_are_rows(const Call& call) {
  const at::Tensor& weight = call.stack[0].toTensor();
  if (weight.dim() > 0) require_below(call["indices"], weight.size(0), 0);
}

void indices_are_in_output(const Call& call) {
  const int64_t size = c10::multiply_integers(call["output_size"].toIntVector());
  if (size > 0) require_below(call["indices"], size, std::nullopt);
}

void require_classes(const IValue& target, int64_t classes, std::optional<int64_t> exempt) {
  if (!holds_positions(target)) return;
  if (const auto bad = value_outside(target.toTensor(), 0, classes - 1, exempt)) {
    fail(LANTERN_ERROR_INDEX, "Target ", *bad, " is out of bounds.");
  }
}

void targets_are_classes(const Call& call) {
  const at::Tensor& scores = call["self"].toTensor();
  const int64_t classes = scores.dim() == 0 ? 1 : scores.size(scores.dim() == 1 ? 0 : 1);
  // A multilabel target ends its lists with -1.
  const bool has_lists = call.schema.name().find("multilabel") != std::string::npos;
  require_classes(call["target"], classes,
                  has_lists ? -1 : call["ignore_index"].toOptional<int64_t>());
}

void values_are_classes(const Call& call) {
  const int64_t classes = call["num_classes"].toInt();
  require_classes(call["self"], classes < 0 ? INT64_MAX : classes, std::nullopt);
}

// --- Other values. The CPU's kernels check these themselves. ---

bool needs_check(const IValue& value) {
  return value.isTensor() && is_on_gpu(value.toTensor()) && has_range(value.toTensor());
}

void require_numbers(const IValue& value, int64_t highest, const char* name, const char* wanted) {
  if (needs_check(value) && !is_within(value.toTensor(), 0, highest)) {
    fail(LANTERN_ERROR_VALUE, "`", name, "` must hold ", wanted);
  }
}

void require_probabilities(const Call& call, const char* name) {
  require_numbers(call[name], 1, name, "probabilities, from 0 to 1");
}

void both_are_probabilities(const Call& call) {
  for (const char* name : {"self", "target"}) require_probabilities(call, name);
}

void chances_are_probabilities(const Call& call) {
  require_probabilities(call, call["p"].isNone() ? "self" : "p");
}

void quantiles_are_probabilities(const Call& call) { require_probabilities(call, "q"); }

void rates_are_not_negative(const Call& call) {
  require_numbers(call["self"], INT64_MAX, "self", "numbers of at least 0");
}

// Without replacement, every device's kernel would go on to the positions of weight 0.
void weights_make_distributions(const Call& call) {
  const at::Tensor& given = call["self"].toTensor();
  const int64_t needed = call["replacement"].toBool() ? 1 : call["num_samples"].toInt();
  if (needed <= 1 && !is_on_gpu(given)) return;
  if (!has_range(given) || !given.is_floating_point()) return;
  const at::Tensor weights = given.detach();
  const at::Tensor are_weights = weights.ge(0).logical_and(weights.isfinite()).all();
  const at::Tensor fewest = weights.gt(0).sum(-1).min().mul(are_weights);
  if (!holds_anywhere(fewest.lt(std::max<int64_t>(needed, 1)))) return;
  if (holds_anywhere(fewest.eq(0))) {
    fail(LANTERN_ERROR_VALUE, "`self` must hold finite weights of at least 0, and in each row one ",
         "above 0");
  }
  fail(LANTERN_ERROR_VALUE, "`num_samples` is ", needed, ", but a row of `self` has fewer weights ",
       "above 0. Draw fewer, or use `replacement = TRUE`.");
}

void source_covers_mask(const Call& call) {
  const at::Tensor& self = call["self"].toTensor();
  const at::Tensor& mask = call["mask"].toTensor();
  if (!needs_check(call["mask"]) || self.is_nested()) return;
  const int64_t size = c10::multiply_integers(at::infer_size(self.sizes(), mask.sizes()));
  const int64_t available = call["source"].toTensor().numel();
  if (available < size && holds_anywhere(mask.sum().gt(available / (size / mask.numel())))) {
    fail(LANTERN_ERROR_VALUE, "`source` has fewer elements than `mask` selects");
  }
}

// Kernels swap the rows that these name.
void pivots_are_rows(const Call& call) {
  const char* name = call["pivots"].isTensor() ? "pivots" : "LU_pivots";
  const at::Tensor& factors = call[call["LU"].isTensor() ? "LU" : "LU_data"].toTensor();
  if (!needs_check(call[name]) || !holds_positions(call[name]) || factors.dim() < 2) return;
  if (value_outside(call[name].toTensor(), 1, factors.size(-2))) {
    fail(LANTERN_ERROR_VALUE, "`", name, "` must be those that the factorization returned");
  }
}

struct Row {
  std::string_view operators;
  Precondition check;
  bool reads_fractions = false;
};

constexpr Row kRows[] = {
    {"gather scatter scatter_add scatter_reduce index_select index_add index_copy index_reduce "
     "take_along_dim",
     index_is_in_dim<false>},
    {"take put", index_is_in_dim<true>},
    {"index_fill", filled_index_is_in_dim},
    {"index index_put _index_put_impl _unsafe_index _unsafe_index_put", indices_are_in_dims},
    {"embedding embedding_bag embedding_renorm _embedding_bag _embedding_bag_forward_only",
     indices_are_rows},
    {"max_unpool2d max_unpool3d", indices_are_in_output},
    {"cross_entropy_loss nll_loss nll_loss_nd nll_loss2d nll_loss_forward nll_loss2d_forward "
     "multi_margin_loss multilabel_margin_loss multilabel_margin_loss_forward",
     targets_are_classes},
    {"one_hot", values_are_classes},
    {"binary_cross_entropy", both_are_probabilities, true},
    {"bernoulli", chances_are_probabilities, true},
    {"quantile nanquantile", quantiles_are_probabilities, true},
    {"lu_solve lu_unpack linalg_lu_solve", pivots_are_rows},
    {"poisson", rates_are_not_negative, true},
    {"multinomial", weights_make_distributions, true},
    {"masked_scatter", source_covers_mask},
};

}  // namespace

Precondition value_check_of(const c10::FunctionSchema& schema) {
  for (const Row& row : kRows) {
    if (is_among(row.operators, schema)) return row.check;
  }
  return nullptr;
}

bool value_check_reads(Precondition check, bool is_whole) {
  return std::any_of(std::begin(kRows), std::end(kRows), [&](const Row& row) {
    return row.check == check && (is_whole || row.reads_fractions);
  });
}

bool is_check_of_ranges(Precondition check) {
  return value_check_reads(check, /*is_whole=*/true) && check != weights_make_distributions &&
         check != source_covers_mask;
}

bool is_within(const at::Tensor& tensor, int64_t lowest, int64_t highest) {
  const auto passes = [&](const Range& range) {
    return !range.may_be_nan && !range.outside(lowest, highest);
  };
  return !has_range(tensor) || passes(range_for_check(tensor, passes));
}

void check_bounds(const at::Tensor& tensor, int64_t lowest, int64_t highest) {
  if (is_within(tensor, lowest, highest)) return;
  fail(LANTERN_ERROR_INDEX, "A compiled function has computed a position that is out of range. ",
       "To see where, call it without `torch_compile()`.");
}

bool check_positions(const at::Tensor& positions, int64_t dim, int64_t size) {
  if (!has_range(positions)) return false;
  const auto passes = [&](const Range& range) { return !range.outside(-size, size - 1); };
  const Range range = range_for_check(positions, passes);
  if (const auto bad = range.outside(-size, size - 1)) {
    fail(LANTERN_ERROR_INDEX, "index ", *bad, " is out of bounds for dimension ", dim,
         " with size ", size);
  }
  if (check_observer) check_observer->saw_bounds(positions, -size, size - 1);
  return range.lowest < 0;
}

}  // namespace lantern
