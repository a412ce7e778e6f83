// The values of the fused attention kernels, by the plain formula.

#include <ATen/core/Tensor.h>

#include <unordered_map>

#include "host_run.h"

namespace simulated {
namespace {

using c10::IValue;

struct Attention {
  Tensors inputs;  // query, key, value and perhaps a bias
  double dropout;
  bool is_causal;
  IValue scale;

  Tensor run(int64_t seed) const {
    const BorrowedGenerator draws(seed);
    const bool shares_heads = inputs[0].size(1) != inputs[1].size(1);
    return call("aten::_scaled_dot_product_attention_math", "",
                {inputs[0], inputs[1], inputs[2], inputs.size() > 3 ? inputs[3] : IValue(), dropout,
                 is_causal, IValue(), scale, shares_heads})[0]
        .toTensor();
  }

  // The seed of the dropout fills the log-sum-exp, which the backward pass is given.
  Stack forward() const {
    if (dropout == 0) return {run(0)};
    const Tensor seed = inputs[0].new_empty({}, at::kFloat).random_();
    return {run(seed.item<int64_t>()), seed};
  }

  Stack backward(const IValue& grad, const IValue& seed) {
    const WithAutograd recording;
    for (Tensor& input : inputs) input = input.clone().requires_grad_();
    const Tensor output = run(dropout == 0 ? 0 : seed.toTensor().flatten()[0].item<int64_t>());
    const Tensors grads = gradients({output}, inputs, {grad.toTensor()});
    return {grads.begin(), grads.end()};
  }
};

Tensors defined_tensors(const Stack& stack, size_t first, size_t count) {
  Tensors found;
  for (size_t i = first; i < first + count; ++i) {
    if (tensor_or_undefined(stack[i]).defined()) found.push_back(stack[i].toTensor());
  }
  return found;
}

// (query, key, value, bias, compute_log_sumexp, dropout, is_causal, scale)
void efficient(Stack& s) {
  s = Attention{defined_tensors(s, 0, 4), s[5].toDouble(), s[6].toBool(), s[7]}.forward();
}

// (grad, query, key, value, bias, output, log_sumexp, seed, offset, dropout, mask, is_causal,
// scale)
void efficient_backward(Stack& s) {
  s = Attention{defined_tensors(s, 1, 4), s[9].toDouble(), s[11].toBool(), s[12]}.backward(s[0],
                                                                                           s[6]);
}

// (query, key, value, dropout, is_causal, return_debug_mask, scale)
void flash(Stack& s) {
  s = Attention{defined_tensors(s, 0, 3), s[3].toDouble(), s[4].toBool(), s[6]}.forward();
}

// (grad, query, key, value, output, log_sumexp, four lengths, dropout, is_causal, seed, offset,
// scale)
void flash_backward(Stack& s) {
  s = Attention{defined_tensors(s, 1, 3), s[10].toDouble(), s[11].toBool(), s[14]}.backward(s[0],
                                                                                            s[5]);
}

}  // namespace

HostKernel attention_kernel(const std::string& name) {
  static const std::unordered_map<std::string, HostKernel> kernels{
      {"aten::_scaled_dot_product_efficient_attention", efficient},
      {"aten::_scaled_dot_product_efficient_attention_backward", efficient_backward},
      {"aten::_scaled_dot_product_flash_attention", flash},
      {"aten::_scaled_dot_product_flash_attention_backward", flash_backward}};
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

}  // namespace simulated
