// The values of cuDNN's operators, by the CPU's own.

#include <array>
#include <unordered_map>

#include "host_run.h"

namespace simulated {
namespace {

using c10::IValue;

// The arguments that _cudnn_rnn and its backward share. The settings follow `mode`.
class Rnn {
 public:
  Rnn(const Stack& stack, size_t mode)
      : settings_(&stack[mode]), weights_per_layer_(stack[2].toInt()) {
    inputs = {stack[0].toTensor(), stack[4].toTensor()};
    if (is_lstm()) inputs.push_back(stack[5].toTensor());
    first_weight = inputs.size();
    for (const Tensor& weight : stack[1].toTensorVector()) inputs.push_back(weight);
  }

  bool is_lstm() const { return number(kMode) == 2; }
  bool drops() const { return settings_[kTrain].toBool() && settings_[kDropout].toDouble() > 0; }
  Tensor dropout_state() const { return settings_[kDropoutState].toTensor(); }
  Tensor reserve() const { return settings_[kReserve].toTensor(); }

  // The output and the last states.
  Stack run(uint64_t seed) const {
    constexpr std::array kNames{"aten::rnn_relu", "aten::rnn_tanh", "aten::lstm", "aten::gru"};
    const char* name = kNames.at(number(kMode));
    const BorrowedGenerator draws(seed);
    Stack arguments{inputs[0],
                    is_lstm() ? IValue(Tensors{inputs[1], inputs[2]}) : IValue(inputs[1]),
                    matrices(),
                    weights_per_layer_ >= 4,
                    settings_[kLayers],
                    drops() ? settings_[kDropout] : 0.0,
                    true,
                    settings_[kBidirectional]};
    const std::vector<int64_t> sizes = settings_[kBatchSizes].toIntVector();
    if (sizes.empty()) {
      arguments.push_back(settings_[kBatchFirst]);
      return call(name, "input", arguments);
    }
    const Tensor batch_sizes = inputs[0].new_empty(static_cast<int64_t>(sizes.size()), at::kLong);
    std::copy(sizes.begin(), sizes.end(), batch_sizes.data_ptr<int64_t>());
    arguments.insert(arguments.begin() + 1, batch_sizes);
    return call(name, "data", arguments);
  }

  Tensors inputs;  // the sequence, the first states and the weights
  size_t first_weight;

 private:
  enum Setting : uint8_t {
    kMode,
    kHiddenSize,
    kProjectionSize,
    kLayers,
    kBatchFirst,
    kDropout,
    kTrain,
    kBidirectional,
    kBatchSizes,
    kDropoutState,
    kReserve
  };

  int64_t number(Setting setting) const { return settings_[setting].toInt(); }

  // Under autocast each weight comes as one column.
  Tensors matrices() const {
    const int64_t rows = std::array{1, 1, 4, 3}.at(number(kMode)) * number(kHiddenSize);
    Tensors weights(inputs.begin() + first_weight, inputs.end());
    for (size_t i = 0; i < weights.size(); ++i) {
      const int64_t place = i % weights_per_layer_;
      const bool projects = number(kProjectionSize) > 0 && place == weights_per_layer_ - 1;
      weights[i] = place < 2  ? weights[i].reshape({rows, -1})
                   : projects ? weights[i].reshape({number(kProjectionSize), -1})
                              : weights[i].reshape({-1});
    }
    return weights;
  }

  const IValue* settings_;
  int64_t weights_per_layer_;
};

// As in cuDNN, dropout advances a state of its own, and the reserve tells the backward pass what
// was dropped.
void rnn_forward(Stack& stack) {
  const Rnn rnn(stack, 6);
  uint64_t seed = 0;
  if (rnn.drops()) seed = (*static_cast<uint64_t*>(rnn.dropout_state().data_ptr()))++;
  Stack results = rnn.run(seed);
  results.resize(3);
  if (rnn.drops()) {
    const Tensor reserve = rnn.inputs[0].new_empty(sizeof seed, at::kByte);
    *static_cast<uint64_t*>(reserve.data_ptr()) = seed;
    results.emplace_back(reserve);
  }
  stack = results;
}

// Runs the forward pass again, and differentiates it.
void rnn_backward(Stack& stack) {
  const WithAutograd recording;
  Rnn rnn(stack, 10);
  for (Tensor& input : rnn.inputs) input = input.clone().requires_grad_();
  const Stack results =
      rnn.run(rnn.drops() ? *static_cast<uint64_t*>(rnn.reserve().data_ptr()) : 0);
  Tensors outputs;
  Tensors output_grads;
  for (size_t i = 0; i < results.size(); ++i) {
    const Tensor grad = tensor_or_undefined(stack[7 + i]);
    if (!grad.defined()) continue;
    outputs.push_back(results[i].toTensor());
    output_grads.push_back(grad);
  }
  const Tensors grads = gradients(outputs, rnn.inputs, output_grads);
  stack = {grads[0], grads[1], rnn.is_lstm() ? grads[2] : Tensor(),
           Tensors(grads.begin() + rnn.first_weight, grads.end())};
}

void batch_norm(Stack& stack) {
  const bool is_training = stack[5].toBool();
  stack = call("aten::native_batch_norm", "", stack);
  if (!is_training) stack.resize(1);
}

// (input, grad_output, weight, running_mean, running_var, save_mean, save_var, epsilon, reserve)
void batch_norm_backward(Stack& s) {
  s = call(
      "aten::native_batch_norm_backward", "",
      {s[1], s[0], s[2], s[3], s[4], s[5], s[6], true, s[7], c10::List<bool>({true, true, true})});
}

// (input, grid), which is bilinear, padded with zeros and aligned at the corners
void grid_sampler(Stack& s) { s = call("aten::grid_sampler_2d", "", {s[0], s[1], 0, 0, true}); }

// (input, grid, grad_output)
void grid_sampler_backward(Stack& s) {
  s = call("aten::grid_sampler_2d_backward", "",
           {s[2], s[0], s[1], 0, 0, true, c10::List<bool>({true, true})});
}

// libtorch then uses its own kernel for the CTC loss.
void decline(Stack& stack) { stack = {false}; }

}  // namespace

HostKernel cudnn_kernel(const std::string& name) {
  static const std::unordered_map<std::string, HostKernel> kernels{
      {"aten::_cudnn_rnn", rnn_forward},
      {"aten::_cudnn_rnn_backward", rnn_backward},
      {"aten::cudnn_batch_norm", batch_norm},
      {"aten::cudnn_batch_norm_backward", batch_norm_backward},
      {"aten::cudnn_grid_sampler", grid_sampler},
      {"aten::cudnn_grid_sampler_backward", grid_sampler_backward},
      {"aten::_use_cudnn_ctc_loss", decline},
      {"aten::_use_cudnn_ctc_loss.Tensor", decline}};
  const auto found = kernels.find(name);
  return found == kernels.end() ? nullptr : found->second;
}

}  // namespace simulated
