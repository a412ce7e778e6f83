#include "transform/plain_forms.h"

#include <ATen/Context.h>
#include <ATen/functorch/DynamicLayer.h>
#include <c10/util/ScopeExit.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/wrappers.h"
#include "checks/call.h"
#include "transform/recurrence.h"

namespace lantern::transform {
namespace {

using at::functorch::TransformType;
using torch::jit::Stack;

bool has_layer(TransformType kind) {
  const auto& layers = at::functorch::getDynamicLayerStack();
  return std::any_of(layers.begin(), layers.end(),
                     [&](const auto& layer) { return layer.key() == kind; });
}

// A layer would not see the flag, or would lose it when it ends.
void requires_grad(const c10::OperatorHandle& /*op*/, Stack& stack) {
  if (stack[1].toBool() != stack[0].toTensor().requires_grad()) {
    refuse_in_transform("`requires_grad` cannot be set",
                        "Make parameters outside it, and differentiate with `torch_grad()`.");
  }
  stack.resize(1);
}

// For an operator that is made of others, and has no rule for a batch.
void by_its_parts(const c10::OperatorHandle& op, Stack& stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
}

// One that only describes a tensor has none, as Python never dispatches it.
bool is_query(const c10::OperatorHandle& op) {
  const auto is_plain = [](const c10::Argument& result) {
    const c10::TypeKind kind = result.type()->kind();
    return kind == c10::TypeKind::BoolType || kind == c10::TypeKind::IntType;
  };
  const c10::FunctionSchema& schema = op.schema();
  return schema.returns().size() == 1 && is_plain(schema.returns()[0]) &&
         op.hasKernelForDispatchKey(c10::DispatchKey::CompositeImplicitAutograd);
}

void attention(const c10::OperatorHandle& op, Stack& stack) {
  at::Context& context = at::globalContext();
  const auto allow_fused = [&](bool flash, bool efficient, bool cudnn) {
    context.setSDPUseFlash(flash);
    context.setSDPUseMemEfficient(efficient);
    context.setSDPUseCuDNN(cudnn);
  };
  const auto restoring = c10::make_scope_exit(
      [&, flash = context.userEnabledFlashSDP(), efficient = context.userEnabledMemEfficientSDP(),
       cudnn = context.userEnabledCuDNNSDP()] { allow_fused(flash, efficient, cudnn); });
  allow_fused(false, false, false);
  op.callBoxed(stack);
}

// Its kernel would update them unseen by the layers.
void with_running_statistics(const c10::OperatorHandle& op, Stack& stack) {
  const Call call{op.schema(), stack};
  const c10::IValue& estimate = call["running_mean"];
  const bool updates =
      estimate.isTensor() &&
      (call["training"].isBool() ? call["training"] : call["use_input_stats"]).toBool();
  const bool is_differentiating = has_layer(TransformType::Grad) || has_layer(TransformType::Jvp);
  if (updates && !is_wrapper(estimate.toTensor()) &&
      (is_differentiating || differs_by_sample(stack[0].toTensor()))) {
    refuse_in_transform("Running statistics cannot be updated",
                        "Call the model's `$eval()`, or use `track_running_stats = FALSE`.");
  }
  // cuDNN's kernel has no forward derivative.
  stack.back() = false;
  op.callBoxed(stack);
}

// The rule for a batch is wrong if only the value differs by sample.
void index_fill(const c10::OperatorHandle& op, Stack& stack) {
  if (!stack[3].isTensor() || !differs_by_sample(stack[3].toTensor())) return op.callBoxed(stack);
  const at::Tensor self = stack[0].toTensor();
  const at::Tensor value = stack[3].toTensor();
  TORCH_CHECK(value.dim() == 0, "`value` must have no dimensions");
  const at::Tensor mask = self.new_zeros(self.sizes(), at::kBool)
                              .index_fill(stack[1].toInt(), stack[2].toTensor(), true);
  const at::Tensor filled = value.to(self.device(), self.scalar_type()).where(mask, self);
  stack = {op.schema().is_mutable() ? self.copy_(filled) : filled};
}

// The rule for a batch takes only int64.
void index_select(const c10::OperatorHandle& op, Stack& stack) {
  const at::Tensor index = stack[2].toTensor();
  if (index.scalar_type() == at::kInt) stack[2] = index.to(at::kLong);
  op.callBoxed(stack);
}

void as_strided(const c10::OperatorHandle& op, Stack& stack) {
  if (op.schema().is_mutable()) refuse_in_transform("Strides cannot be changed in place");
  op.callBoxed(stack);
}

void as_it_is(const c10::OperatorHandle& op, Stack& stack) { op.callBoxed(stack); }

struct Row {
  std::string_view operators;
  PlainForm::Caller caller;
};

constexpr std::array kRows{
    Row{"requires_grad", requires_grad},
    Row{"moveaxis conj column_stack chain_matmul", by_its_parts},
    Row{"scaled_dot_product_attention", attention},
    Row{"batch_norm instance_norm", with_running_statistics},
    Row{"index_fill", index_fill},
    Row{"index_select", index_select},
    Row{"as_strided", as_strided},
    Row{"_pack_padded_sequence", packing},
    Row{"_pad_packed_sequence", padding},
    Row{"lstm gru rnn_relu rnn_tanh", recurrent_layers},
    Row{"lstm_cell gru_cell rnn_relu_cell rnn_tanh_cell", recurrent_cell},
};

PlainForm::Caller caller_of(const c10::OperatorHandle& op) {
  for (const Row& row : kRows) {
    if (is_among(row.operators, op.schema())) return row.caller;
  }
  return is_query(op) ? by_its_parts : as_it_is;
}

}  // namespace

PlainForm::PlainForm(const c10::OperatorHandle& op)
    : caller_(caller_of(op)), forward_form_(forward_form_of(op.schema())) {}

void PlainForm::call(const c10::OperatorHandle& op, Stack& stack) const {
  if (!forward_form_ || !has_layer(TransformType::Jvp)) return caller_(op, stack);
  const Stack arguments = stack;
  caller_(op, stack);
  if (arguments[0].toTensor().numel() > 0) forward_form_({op.schema(), arguments}, stack);
}

}  // namespace lantern::transform
