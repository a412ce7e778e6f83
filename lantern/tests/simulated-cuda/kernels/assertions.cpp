// What CUDA's kernels demand of the values that they read. The host cannot see those, so where the
// CPU raises an error, a GPU asserts or reaches outside its memory, and its context is lost.
// To list a build's assertions, run `cuobjdump -xelf sm_86` on libtorch_cuda.so, and then
// `readelf -p .nv.global.init` on each file that names __assertfail.

#include <ATen/core/function_schema.h>
#include <c10/core/WrapDimMinimal.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <unordered_map>

#include "kernels.h"

namespace simulated {
namespace {

// An operator's arguments by name, with tensors as the host sees them.
class Arguments {
 public:
  Arguments(const c10::FunctionSchema& schema, const Stack& values)
      : schema_(schema), values_(values) {}

  bool has(const char* name) const {
    return schema_.argumentIndexWithName(name) && !value(name).isNone();
  }
  const c10::IValue& value(const char* name) const {
    return values_[schema_.argumentIndexWithName(name).value()];
  }
  Tensor operator[](const char* name) const { return host_view(value(name).toTensor()); }

 private:
  const c10::FunctionSchema& schema_;
  const Stack& values_;
};

bool all(const Tensor& flags) { return flags.all().item<bool>(); }

bool is_within(const Tensor& index, int64_t first, int64_t end) {
  const Tensor wide = index.to(at::kLong);
  return all(wide.ge(first).logical_and(wide.lt(end)));
}

bool is_probability(const Tensor& x) { return all(x.ge(0).logical_and(x.le(1))); }

int64_t size_along_dim(const Arguments& a) {
  return a["self"].dim() == 0 ? 1 : a["self"].size(a.value("dim").toInt());
}

// A kernel is not launched for slices with no elements.
bool has_empty_slices(const Arguments& a) {
  return size_along_dim(a) > 0 && a["self"].numel() == 0;
}

bool positions(const Arguments& a) { return is_within(a["index"], 0, size_along_dim(a)); }

bool slices(const Arguments& a) { return has_empty_slices(a) || positions(a); }

bool slices_from_either_end(const Arguments& a) {
  return has_empty_slices(a) || is_within(a["index"], -size_along_dim(a), size_along_dim(a));
}

bool elements_from_either_end(const Arguments& a) {
  return is_within(a["index"], -a["self"].numel(), a["self"].numel());
}

bool subscripts(const Arguments& a) {
  const Tensor self = a["self"];
  bool is_valid = true;
  int64_t dim = 0;
  for (const c10::IValue& item : a.value("indices").toListRef()) {
    const Tensor index = tensor_or_undefined(item);
    if (!index.defined()) {
      ++dim;
    } else if (index.scalar_type() == at::kBool || index.scalar_type() == at::kByte) {
      dim += index.dim();
    } else if (index.numel() == 0) {
      return true;
    } else {
      is_valid = is_valid && is_within(host_view(index), -self.size(dim), self.size(dim));
      ++dim;
    }
  }
  return is_valid || self.numel() == 0;
}

int64_t class_count(const Tensor& scores) { return scores.dim() > 0 ? scores.size(-1) : 1; }

bool labels(const Arguments& a) {
  const Tensor target = a["target"].to(at::kLong);
  const Tensor used = target.masked_select(target.ne(a.value("ignore_index").toInt()));
  return is_within(used, 0, a["self"].size(a["self"].dim() > 1 ? 1 : 0));
}

bool margin_labels(const Arguments& a) { return is_within(a["target"], 0, class_count(a["self"])); }

// Each row ends at its first negative label.
bool label_sets(const Arguments& a) {
  const Tensor target = a["target"];
  return is_within(target.masked_select(target.lt(0).cumsum(-1).eq(0)), 0, class_count(a["self"]));
}

bool bags(const Arguments& a) {
  const Tensor offsets = a["offsets"];
  return is_within(a["indices"], 0, a["weight"].size(0)) &&
         is_within(offsets, 0, a["indices"].numel() + 1) && all(offsets.diff().ge(0));
}

bool renormalized_rows(const Arguments& a) { return is_within(a["indices"], 0, a["self"].size(0)); }

bool unpooled_positions(const Arguments& a) {
  return is_within(a["indices"], 0, c10::multiply_integers(a.value("output_size").toIntVector()));
}

// Padding after a target's length is never read.
bool ctc_labels(const Arguments& a) {
  const Tensor targets = a["targets"];
  const c10::IValue& given = a.value("target_lengths");
  int64_t start = 0;
  for (int64_t i = 0; i < a["log_probs"].size(1); ++i) {
    const int64_t length =
        given.isTensor() ? a["target_lengths"][i].item<int64_t>() : given.toIntVector().at(i);
    const Tensor used =
        targets.dim() == 1 ? targets.narrow(0, start, length) : targets[i].narrow(0, 0, length);
    if (!is_within(used, 0, a["log_probs"].size(2))) return false;
    start += length;
  }
  return true;
}

bool cross_entropy_inputs(const Arguments& a) {
  return is_probability(a["self"]) && is_probability(a["target"]);
}

bool chances(const Arguments& a) {
  return !a.has("p") ? is_probability(a["self"])
                     : !a.value("p").isTensor() || is_probability(a["p"]);
}

bool rates(const Arguments& a) { return all(a["self"].ge(0)); }

bool category_weights(const Arguments& a) {
  const Tensor weights = a["self"];
  return all(weights.ge(0).logical_and(weights.isfinite())) && all(weights.sum(-1).gt(0));
}

// Without `output_size`, the host code reads the repeats and raises an ordinary error.
bool repeats(const Arguments& a) {
  return !a.has("output_size") || (all(a["repeats"].ge(0)) && a["repeats"].sum().item<int64_t>() ==
                                                                  a.value("output_size").toInt());
}

bool enough_to_scatter(const Arguments& a) {
  return a["mask"].expand_as(a["self"]).sum().item<int64_t>() <= a["source"].numel();
}

// Unless `unsafe` is set, the host code has read the lengths.
bool segments(const Arguments& a) {
  return !a.value("unsafe").toBool() || !a.has("lengths") || all(a["lengths"].ge(0));
}

bool is_true(const Arguments& a) { return a["self"].is_nonzero(); }

struct Rule {
  bool (*holds)(const Arguments&);
  // A kernel that checks nothing is taken at its worst: on a GPU it may also go on in silence.
  Status otherwise = kAssert;
};

// By name without an overload. Composite operators, such as embedding and one_hot, call these.
const std::unordered_map<std::string, Rule> kRules{
    {"aten::gather", {positions}},
    {"aten::scatter", {positions}},
    {"aten::scatter_", {positions}},
    {"aten::scatter_add", {positions}},
    {"aten::scatter_add_", {positions}},
    {"aten::scatter_reduce", {positions}},
    {"aten::scatter_reduce_", {positions}},
    {"aten::index_select", {slices}},
    {"aten::index_add", {slices}},
    {"aten::index_add_", {slices}},
    {"aten::index_copy", {slices}},
    {"aten::index_copy_", {slices}},
    {"aten::index_reduce", {slices}},
    {"aten::index_reduce_", {slices}},
    {"aten::index_fill_", {slices_from_either_end}},
    {"aten::take", {elements_from_either_end}},
    {"aten::put_", {elements_from_either_end}},
    {"aten::index", {subscripts}},
    {"aten::_index_put_impl_", {subscripts}},
    {"aten::masked_scatter_", {enough_to_scatter}},
    {"aten::repeat_interleave", {repeats}},
    {"aten::segment_reduce", {segments}},
    {"aten::_embedding_bag", {bags}},
    {"aten::_embedding_bag_forward_only", {bags}},
    {"aten::embedding_renorm_", {renormalized_rows, kIllegalAddress}},
    {"aten::max_unpool2d", {unpooled_positions}},
    {"aten::max_unpool3d", {unpooled_positions}},
    {"aten::nll_loss_forward", {labels}},
    {"aten::nll_loss_backward", {labels}},
    {"aten::nll_loss2d_forward", {labels}},
    {"aten::nll_loss2d_backward", {labels}},
    {"aten::multi_margin_loss", {margin_labels}},
    {"aten::multilabel_margin_loss_forward", {label_sets, kIllegalAddress}},
    {"aten::_ctc_loss", {ctc_labels, kIllegalAddress}},
    {"aten::binary_cross_entropy", {cross_entropy_inputs}},
    {"aten::bernoulli", {chances}},
    {"aten::bernoulli_", {chances}},
    {"aten::poisson", {rates}},
    {"aten::multinomial", {category_weights}},
    {"aten::_assert_async", {is_true}}};

}  // namespace

bool asserts_what_cpu_checks(const std::string& bare_name) {
  return bare_name == "_validate_compressed_sparse_indices";
}

Status kernel_status(const c10::FunctionSchema& schema, const Stack& arguments) {
  const auto rule = kRules.find(schema.name());
  if (rule == kRules.end()) return kSuccess;
  const c10::impl::ExcludeDispatchKeyGuard below(c10::autocast_dispatch_keyset |
                                                 c10::autograd_dispatch_keyset);
  try {
    return rule->second.holds({schema, arguments}) ? kSuccess : rule->second.otherwise;
  } catch (const std::exception&) {
    // A wrong shape or dtype is for the host code to report.
    return kSuccess;
  }
}

}  // namespace simulated
