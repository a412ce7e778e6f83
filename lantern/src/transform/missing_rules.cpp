#include "transform/missing_rules.h"

#include <ATen/core/Reduction.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/functorch/PlumbingHelper.h>
#include <torch/csrc/autograd/jit_decomp_interface.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "checks/call.h"
#include "kernels/replace.h"

namespace lantern::transform {
namespace {

using Tensors = std::vector<at::Tensor>;

bool is_mean(const Call& call) { return call["reduction"].toInt() == at::Reduction::Mean; }

// The terms of a negative log likelihood, each with a dimension of 1 in place of the classes.
struct Labels {
  explicit Labels(const Call& call) : dim(call["self"].toTensor().dim() > 1 ? 1 : 0) {
    const at::Tensor& scores = call["self"].toTensor();
    at::DimVector shape(scores.sizes());
    shape.at(dim) = 1;
    const at::Tensor target = call["target"].toTensor().reshape(shape).to(at::kLong);
    is_ignored = target.eq(call["ignore_index"].toInt());
    classes = target.masked_fill(is_ignored, 0);
    const c10::IValue& weight = call["weight"];
    if (weight.isTensor() && weight.toTensor().defined()) {
      TORCH_CHECK(weight.toTensor().numel() == scores.size(dim),
                  "`weight` must have an element for each class");
      weights = weight.toTensor().index_select(0, classes.flatten()).reshape(shape);
      weights = weights.masked_fill(is_ignored, 0);
    } else {
      weights = is_ignored.logical_not().to(scores.scalar_type());
    }
  }

  int64_t dim;
  at::Tensor is_ignored;
  at::Tensor classes;
  at::Tensor weights;
};

Tensors nll_loss(const Call& call) {
  const Labels labels(call);
  const at::Tensor scores = call["self"].toTensor().gather(labels.dim, labels.classes);
  const at::Tensor terms = scores.masked_fill(labels.is_ignored, 0).mul(labels.weights).neg();
  const at::Tensor total = labels.weights.sum();
  if (call["reduction"].toInt() == at::Reduction::None) return {terms.squeeze(labels.dim), total};
  return {is_mean(call) ? terms.sum().div(total) : terms.sum(), total};
}

Tensors nll_loss_backward(const Call& call) {
  const Labels labels(call);
  at::Tensor gradient = call["grad_output"].toTensor();
  if (gradient.dim() > 0) gradient = gradient.reshape(labels.classes.sizes());
  if (is_mean(call)) gradient = gradient.div(call["total_weight"].toTensor());
  const at::Tensor terms = gradient.mul(labels.weights).neg().masked_fill(labels.is_ignored, 0);
  const at::Tensor zeros = terms.new_zeros(call["self"].toTensor().sizes());
  return {zeros.scatter(labels.dim, labels.classes, terms)};
}

// For a loss whose terms have this `slope` by the input.
Tensors loss_backward(const Call& call, const at::Tensor& slope) {
  const at::Tensor gradient = slope.mul(call["grad_output"].toTensor());
  return {is_mean(call) ? gradient.div(slope.numel()) : gradient};
}

at::Tensor residual(const Call& call) {
  return call["self"].toTensor().sub(call["target"].toTensor());
}

Tensors mse_loss_backward(const Call& call) { return loss_backward(call, residual(call).mul(2)); }

Tensors huber_loss_backward(const Call& call) {
  const double delta = call["delta"].toDouble();
  return loss_backward(call, residual(call).clamp(-delta, delta));
}

Tensors smooth_l1_loss_backward(const Call& call) {
  const double beta = call["beta"].toDouble();
  const at::Tensor error = residual(call);
  return loss_backward(call, beta > 0 ? error.div(beta).clamp(-1, 1) : error.sign());
}

Tensors softmax_backward(const Call& call) {
  const at::Tensor& output = call["output"].toTensor();
  const at::Tensor product = call["grad_output"].toTensor().mul(output);
  const at::Tensor gradient = product.sub(output.mul(product.sum(call["dim"].toInt(), true)));
  return {gradient.to(call["input_dtype"].toScalarType())};
}

Tensors log_softmax_backward(const Call& call) {
  const at::Tensor& given = call["grad_output"].toTensor();
  const at::Tensor shares = call["output"].toTensor().exp();
  const at::Tensor gradient = given.sub(shares.mul(given.sum(call["dim"].toInt(), true)));
  return {gradient.to(call["input_dtype"].toScalarType())};
}

// libtorch's own rule gives wrong values if only the gradient differs by sample.
Tensors cdist_backward(const Call& call) {
  const double p = call["p"].toDouble();
  const at::Tensor gaps =
      call["x1"].toTensor().unsqueeze(-2).sub(call["x2"].toTensor().unsqueeze(-3));
  const at::Tensor shares = gaps.abs().div(call["cdist"].toTensor().unsqueeze(-1));
  const at::Tensor weights = std::isinf(p) ? shares.eq(1) : shares.pow(p - 1).mul(p != 0);
  const at::Tensor slopes = gaps.sign().mul(weights).masked_fill(gaps.eq(0), 0);
  return {slopes.mul(call["grad"].toTensor().unsqueeze(-1)).sum(-2)};
}

// The dimensions that tensors index, and each element's position in those laid end to end.
std::pair<std::vector<int64_t>, at::Tensor> indexed_positions(const Call& call) {
  const at::Tensor& self = call["self"].toTensor();
  std::vector<int64_t> dims;
  at::Tensor positions = self.new_zeros({}, at::kLong);
  int64_t dim = 0;
  for (const c10::IValue& item : call["indices"].toListRef()) {
    const at::Tensor index = item.isTensor() ? item.toTensor() : at::Tensor();
    if (!index.defined()) {
      ++dim;
      continue;
    }
    const bool is_mask = index.scalar_type() == at::kBool || index.scalar_type() == at::kByte;
    const int64_t covered = is_mask ? index.dim() : 1;
    TORCH_CHECK_INDEX(dim + covered <= self.dim(), "too many indices for this tensor");
    TORCH_CHECK_INDEX(is_mask ? index.sizes() == self.sizes().slice(dim, covered)
                              : c10::isIntegralType(index.scalar_type(), false),
                      "an index must hold integers, or be a mask of the tensor's shape");
    for (const at::Tensor& part : is_mask ? index.nonzero().unbind(1) : Tensors{index}) {
      const int64_t size = self.size(dim);
      positions = positions.mul(size).add(part.to(self.device(), at::kLong).remainder(size));
      dims.push_back(dim++);
    }
  }
  return {dims, positions};
}

// libtorch's own rule puts values in the wrong places unless the indexed dimensions lead.
Tensors index_put(const Call& call) {
  const at::Tensor& self = call["self"].toTensor();
  const auto [dims, positions] = indexed_positions(call);
  TORCH_CHECK_INDEX(!dims.empty(), "at least one index must be given");
  const auto count = static_cast<int64_t>(dims.size());
  // What tensors select comes first, unless their dimensions are neighbours.
  const int64_t first = dims.back() - dims.front() < count ? dims.front() : 0;
  std::vector<int64_t> together(count);
  std::iota(together.begin(), together.end(), first);
  const at::Tensor moved = self.movedim(dims, together);
  const at::Tensor target = moved.flatten(first, first + count - 1);

  at::DimVector shape(target.sizes());
  const at::IntArrayRef selected = positions.sizes();
  shape.insert(shape.erase(shape.begin() + first), selected.begin(), selected.end());
  at::DimVector flat(target.sizes());
  flat[first] = positions.numel();
  at::DimVector along(flat.size(), 1);
  along[first] = positions.numel();
  const at::Tensor values = call["values"].toTensor().to(self.device()).expand(shape).reshape(flat);
  const at::Tensor places = positions.reshape(along).expand(flat);
  const at::Tensor written = call["accumulate"].toBool() ? target.scatter_add(first, places, values)
                                                         : target.scatter(first, places, values);
  const at::Tensor result = written.reshape(moved.sizes()).movedim(together, dims);
  return {call.schema.is_mutable() ? self.copy_(result) : result};
}

// As libtorch's rule, but for outer products: a sample's gradient of a weight is one, and a batch
// of matrix products takes several times as long for it.
Tensors matrix_product(const Call& call) {
  const at::Tensor& left = call["self"].toTensor();
  const at::Tensor& right = call["mat2"].toTensor();
  TORCH_CHECK(left.dim() == 2 && right.dim() == 2, "mm() needs two matrices. Use `matmul()`.");
  if (left.size(1) == 1 && right.size(0) == 1 && left.dtype() == right.dtype()) {
    return {left.mul(right)};
  }
  const c10::impl::ExcludeDispatchKeyGuard below(c10::DispatchKey::FuncTorchBatched);
  const int64_t level = at::functorch::getDynamicLayerStack().back().layerId();
  const auto samples_first = [&](const at::Tensor& matrix) {
    const auto [inside, dim] = at::functorch::unwrapTensorAtLevel(matrix, level);
    return dim ? inside.movedim(*dim, 0) : inside;
  };
  const at::Tensor product = samples_first(left).matmul(samples_first(right));
  return {product.dim() == 2 ? product : at::functorch::makeBatched(product, int64_t{0}, level)};
}

struct Rule {
  const char* name;
  Tensors (*compute)(const Call&);
  bool is_for_batches;
};

constexpr std::array kRules{
    Rule{"aten::nll_loss_forward", nll_loss, true},
    Rule{"aten::nll_loss2d_forward", nll_loss, true},
    Rule{"aten::nll_loss_backward", nll_loss_backward, true},
    Rule{"aten::nll_loss2d_backward", nll_loss_backward, true},
    Rule{"aten::mse_loss_backward", mse_loss_backward, true},
    Rule{"aten::huber_loss_backward", huber_loss_backward, true},
    Rule{"aten::smooth_l1_loss_backward", smooth_l1_loss_backward, true},
    Rule{"aten::index_put", index_put, true},
    Rule{"aten::index_put_", index_put, true},
    Rule{"aten::_index_put_impl_", index_put, true},
    Rule{"aten::mm", matrix_product, true},
    Rule{"aten::_cdist_backward", cdist_backward, true},
    Rule{"aten::_softmax_backward_data", softmax_backward, false},
    Rule{"aten::_log_softmax_backward_data", log_softmax_backward, false},
};

const Rule* rule_for(const c10::FunctionSchema& schema) {
  const auto is_it = [&](const Rule& rule) { return schema.name() == rule.name; };
  const auto found = std::find_if(kRules.begin(), kRules.end(), is_it);
  return found == kRules.end() || !schema.overload_name().empty() ? nullptr : &*found;
}

void apply_rule(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const torch::jit::Stack arguments = torch::jit::pop(*stack, op.schema().arguments().size());
  for (at::Tensor& result : rule_for(op.schema())->compute({op.schema(), arguments})) {
    stack->emplace_back(std::move(result));
  }
}

// Autograd asks this for an operator that has no forward derivative of its own.
struct ForwardRules final : torch::autograd::impl::JitDecompInterface {
  bool has_jit_decomposition(const c10::FunctionSchema& schema) const override {
    return rule_for(schema) != nullptr;
  }

  void run_jit_decomposition(const c10::OperatorHandle& op,
                             torch::jit::Stack* stack) const override {
    apply_rule(op, stack);
  }
};

}  // namespace

void add_missing_rules() {
  for (const Rule& rule : kRules) {
    if (!rule.is_for_batches) continue;
    replace_kernel(rule.name,
                   torch::dispatch(c10::DispatchKey::FuncTorchBatched,
                                   torch::CppFunction::makeFromBoxedFunction<apply_rule>()));
  }
  // Never destroyed: a derivative may be taken while the process exits.
  torch::autograd::impl::setJitDecompImpl(new ForwardRules);
}

}  // namespace lantern::transform
