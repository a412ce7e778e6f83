#include "transform/plain_forms.h"

#include <ATen/Context.h>
#include <ATen/functorch/DynamicLayer.h>
#include <ATen/ops/var_mean.h>
#include <c10/util/ScopeExit.h>

#include <algorithm>
#include <numeric>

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

bool is_differentiating() { return has_layer(TransformType::Grad) || has_layer(TransformType::Jvp); }

// A layer would not see the flag, or would lose it when it ends.
void requires_grad(const c10::OperatorHandle& /*op*/, Stack& stack) {
  if (stack[1].toBool() != stack[0].toTensor().requires_grad()) {
    refuse_in_transform("`requires_grad` cannot be set",
                        "Make parameters outside it, and differentiate with `torch_grad()`.");
  }
  stack.resize(1);
}

// A batch has no rule for an operator that only describes a tensor, as Python never dispatches one.
void query(const c10::OperatorHandle& op, Stack& stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), &stack);
}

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

// --- Normalization. libtorch's forward derivatives take the mean and the variance as constants of
// any further derivative. ---

at::Tensor standardized(const at::Tensor& x, int64_t first_dim, const Call& call) {
  at::DimVector dims(x.dim() - first_dim);
  std::iota(dims.begin(), dims.end(), first_dim);
  const at::Tensor wide = x.element_size() < 4 ? x.to(at::kFloat) : x;
  const auto [variance, mean] = at::var_mean(wide, dims, /*unbiased=*/false, /*keepdim=*/true);
  return wide.sub(mean).mul(variance.add(call["eps"].toDouble()).rsqrt());
}

// `later_dims` follow those that the weight and the bias cover.
at::Tensor scaled(at::Tensor x, const Call& call, int64_t later_dims) {
  const auto aligned = [&](const char* name) {
    at::DimVector shape(call[name].toTensor().sizes());
    shape.append(later_dims, 1);
    return call[name].toTensor().reshape(shape);
  };
  if (call["weight"].isTensor()) x = x.mul(aligned("weight"));
  return call["bias"].isTensor() ? x.add(aligned("bias")) : x;
}

at::Tensor layer_norm(const at::Tensor& x, const Call& call) {
  const auto covered = static_cast<int64_t>(call["normalized_shape"].toListRef().size());
  return scaled(standardized(x, x.dim() - covered, call), call, 0);
}

at::Tensor group_norm(const at::Tensor& x, const Call& call) {
  const at::Tensor groups = x.reshape({x.size(0), call["num_groups"].toInt(), -1});
  return scaled(standardized(groups, 2, call).reshape(x.sizes()), call, x.dim() - 2);
}

at::Tensor instance_norm(const at::Tensor& x, const Call& call) {
  return scaled(standardized(x, 2, call), call, x.dim() - 2);
}

at::Tensor batch_norm(const at::Tensor& x, const Call& call) {
  return scaled(standardized(x.transpose(0, 1), 1, call).transpose(0, 1), call, x.dim() - 2);
}

template <at::Tensor (*Normalize)(const at::Tensor&, const Call&)>
void normalization(const c10::OperatorHandle& op, Stack& stack) {
  const Stack arguments = stack;
  const Call call{op.schema(), arguments};
  const auto is_off = [&](const char* name) { return call[name].isBool() && !call[name].toBool(); };
  const bool uses_estimates = is_off("training") || is_off("use_input_stats");
  const c10::IValue& estimate = call["running_mean"];
  if (!uses_estimates && estimate.isTensor() && !is_wrapper(estimate.toTensor()) &&
      (is_differentiating() || differs_by_sample(stack[0].toTensor()))) {
    refuse_in_transform("Running statistics cannot be updated",
                        "Call the model's `$eval()`, or use `track_running_stats = FALSE`.");
  }
  // cuDNN's kernel has no forward derivative.
  if (const auto flag = op.schema().argumentIndexWithName("cudnn_enabled")) stack[*flag] = false;
  // In any case, for its checks and its running statistics.
  op.callBoxed(stack);
  const at::Tensor& input = arguments[0].toTensor();
  if (uses_estimates || input.numel() == 0 || !has_layer(TransformType::Jvp)) return;
  stack[0] = Normalize(input, call).to(stack[0].toTensor().scalar_type());
}

struct Row {
  std::string_view operators;
  PlainForm form;
};

constexpr std::array kRows{
    Row{"requires_grad", requires_grad},
    Row{"scaled_dot_product_attention", attention},
    Row{"layer_norm", normalization<layer_norm>},
    Row{"group_norm", normalization<group_norm>},
    Row{"instance_norm", normalization<instance_norm>},
    Row{"batch_norm", normalization<batch_norm>},
    Row{"_pack_padded_sequence", packing},
    Row{"_pad_packed_sequence", padding},
    Row{"lstm gru rnn_relu rnn_tanh", recurrent_layers},
    Row{"lstm_cell gru_cell rnn_relu_cell rnn_tanh_cell", recurrent_cell},
};

}  // namespace

PlainForm plain_form_of(const c10::OperatorHandle& op) {
  for (const Row& row : kRows) {
    if (is_among(row.operators, op.schema())) return row.form;
  }
  return is_query(op) ? query : nullptr;
}

}  // namespace lantern::transform
