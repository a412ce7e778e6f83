// Kernels that libtorch reaches only for CUDA tensors, written with the CPU's operators.

#include <ATen/core/Tensor.h>
#include <ATen/ops/_log_softmax_backward_data_ops.h>
#include <ATen/ops/_softmax_backward_data_ops.h>
#include <ATen/ops/cat_ops.h>

#include <unordered_map>

#include "kernels.h"

namespace simulated {
namespace {

Tensor biased(const c10::IValue& gates, const c10::IValue& bias) {
  return tensor_or_undefined(bias).defined() ? gates.toTensor().add(bias.toTensor())
                                             : gates.toTensor();
}

Tensor side_by_side(const std::vector<Tensor>& parts) { return at::_ops::cat::call(parts, 1); }

Tensor one_minus(const Tensor& x) { return x.neg().add(1); }

// Both take the function's value, not its argument.
Tensor sigmoid_slope(const Tensor& y) { return y.mul(one_minus(y)); }
Tensor tanh_slope(const Tensor& y) { return one_minus(y.square()); }

// (input_gates, hidden_gates, cx, input_bias, hidden_bias) -> (hy, cy, workspace)
void lstm_cell(Stack& stack) {
  const auto gates = biased(stack[0], stack[3]).add(biased(stack[1], stack[4])).chunk(4, 1);
  const Tensor input = gates[0].sigmoid(), forget = gates[1].sigmoid();
  const Tensor candidate = gates[2].tanh(), output = gates[3].sigmoid();
  const Tensor cell = forget.mul(stack[2].toTensor()).add(input.mul(candidate));
  stack = {output.mul(cell.tanh()), cell, side_by_side({input, forget, candidate, output})};
}

// (grad_hy, grad_cy, cx, cy, workspace, has_bias) -> (grad_gates, grad_cx, grad_bias)
void lstm_cell_backward(Stack& stack) {
  const Tensor before = stack[2].toTensor(), squashed = stack[3].toTensor().tanh();
  const auto or_zeros = [&](const Tensor& grad) {
    return grad.defined() ? grad : before.new_zeros(before.sizes());
  };
  const auto gates = stack[4].toTensor().chunk(4, 1);
  const Tensor &input = gates[0], &forget = gates[1], &candidate = gates[2], &output = gates[3];
  const Tensor grad_hidden = or_zeros(tensor_or_undefined(stack[0]));
  const Tensor grad_cell = grad_hidden.mul(output)
                               .mul(tanh_slope(squashed))
                               .add(or_zeros(tensor_or_undefined(stack[1])));
  const Tensor grad_gates = side_by_side({grad_cell.mul(candidate).mul(sigmoid_slope(input)),
                                          grad_cell.mul(before).mul(sigmoid_slope(forget)),
                                          grad_cell.mul(input).mul(tanh_slope(candidate)),
                                          grad_hidden.mul(squashed).mul(sigmoid_slope(output))});
  stack = {grad_gates, grad_cell.mul(forget), stack[5].toBool() ? grad_gates.sum(0) : Tensor()};
}

// (input_gates, hidden_gates, hx, input_bias, hidden_bias) -> (hy, workspace)
void gru_cell(Stack& stack) {
  const auto from_input = biased(stack[0], stack[3]).chunk(3, 1);
  const auto from_hidden = biased(stack[1], stack[4]).chunk(3, 1);
  const Tensor before = stack[2].toTensor();
  const Tensor reset = from_input[0].add(from_hidden[0]).sigmoid();
  const Tensor update = from_input[1].add(from_hidden[1]).sigmoid();
  const Tensor candidate = from_input[2].add(reset.mul(from_hidden[2])).tanh();
  stack = {candidate.add(update.mul(before.sub(candidate))),
           side_by_side({reset, update, candidate, before, from_hidden[2]})};
}

// (grad_hy, workspace, has_bias) -> the gradients of gru_cell's five arguments
void gru_cell_backward(Stack& stack) {
  const Tensor grad = stack[0].toTensor();
  const auto saved = stack[1].toTensor().chunk(5, 1);
  const Tensor &reset = saved[0], &update = saved[1], &candidate = saved[2], &before = saved[3];
  const Tensor grad_candidate = grad.mul(one_minus(update)).mul(tanh_slope(candidate));
  const Tensor grad_reset = grad_candidate.mul(saved[4]).mul(sigmoid_slope(reset));
  const Tensor grad_update = grad.mul(before.sub(candidate)).mul(sigmoid_slope(update));
  const Tensor grad_input = side_by_side({grad_reset, grad_update, grad_candidate});
  const Tensor grad_hidden = side_by_side({grad_reset, grad_update, grad_candidate.mul(reset)});
  const bool has_bias = stack[2].toBool();
  stack = {grad_input, grad_hidden, grad.mul(update), has_bias ? grad_input.sum(0) : Tensor(),
           has_bias ? grad_hidden.sum(0) : Tensor()};
}

// (self, dim, half_to_float). Autocast asks a GPU to widen while it normalizes.
template <bool kLog>
void softmax(Stack& stack) {
  const Tensor x = stack[2].toBool() ? stack[0].toTensor().to(at::kFloat) : stack[0].toTensor();
  stack = {kLog ? x.log_softmax(stack[1].toInt()) : x.softmax(stack[1].toInt())};
}

// (grad_output, output, dim, input_dtype)
template <typename Backward>
void softmax_backward(Stack& stack) {
  const Tensor grad = stack[0].toTensor();
  stack = {Backward::call(grad, stack[1].toTensor(), stack[2].toInt(), grad.scalar_type())
               .to(stack[3].toScalarType())};
}

// (grad_output, input, normalized_shape, rstd, weight, output_mask) -> (grad_input, grad_weight)
void rms_norm_backward(Stack& stack) {
  const Tensor grad = stack[0].toTensor(), scale = stack[3].toTensor();
  const Tensor weight = tensor_or_undefined(stack[4]), normalized = stack[1].toTensor().mul(scale);
  const Tensor weighted = weight.defined() ? grad.mul(weight) : grad;
  const Tensor overlap =
      weighted.mul(normalized).sum_to_size(scale.sizes()).mul(scale.numel()).div(grad.numel());
  stack = {weighted.sub(normalized.mul(overlap)).mul(scale),
           weight.defined() ? grad.mul(normalized).sum_to_size(weight.sizes()) : Tensor()};
}

}  // namespace

HostKernel cuda_only_kernel(const std::string& name) {
  static const std::unordered_map<std::string, HostKernel> kernels{
      {"aten::_thnn_fused_lstm_cell", lstm_cell},
      {"aten::_thnn_fused_lstm_cell_backward_impl", lstm_cell_backward},
      {"aten::_thnn_fused_gru_cell", gru_cell},
      {"aten::_thnn_fused_gru_cell_backward", gru_cell_backward},
      {"aten::_fused_rms_norm_backward", rms_norm_backward},
      {"aten::_softmax", softmax<false>},
      {"aten::_log_softmax", softmax<true>},
      {"aten::_softmax_backward_data", softmax_backward<at::_ops::_softmax_backward_data>},
      {"aten::_log_softmax_backward_data", softmax_backward<at::_ops::_log_softmax_backward_data>}};
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

}  // namespace simulated
