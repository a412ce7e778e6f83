// What the GPU tests add to the small host.
#pragma once

#include <algorithm>
#include <cmath>

#include "../host.h"

constexpr lantern_device kGpu{LANTERN_CUDA, 0};

inline const lantern_value kNone{LANTERN_KIND_NONE, {}};

inline Argument code(int32_t kind, int64_t number) {
  lantern_value value{kind, {}};
  value.as.integer = number;
  return value;
}

inline Argument place(lantern_device device) {
  lantern_value value{LANTERN_KIND_DEVICE, {}};
  value.as.device = device;
  return value;
}

// As a temporary, it lasts until the call that takes it has returned.
class List {
 public:
  template <typename Item>
  explicit List(const std::vector<Item>& items) {
    for (const Item& item : items) items_.push_back(Argument(item));
  }

  operator Argument() {
    lantern_value value{LANTERN_KIND_LIST, {}};
    value.as.list = {items_.data(), items_.size()};
    return value;
  }

 private:
  std::vector<lantern_value> items_;
};

using Ints = std::vector<int>;
using Tensors = std::vector<Tensor>;

inline Tensor move_to(const Tensor& x, lantern_device device, int32_t dtype = LANTERN_FLOAT32,
                      bool non_blocking = false) {
  return call(find("to", "device"),
              {x, place(device), code(LANTERN_KIND_DTYPE, dtype), non_blocking, true});
}

// The same float32 values, from -0.5 to 0.5, on every device.
inline Tensor pattern(const Sizes& shape, lantern_device device) {
  size_t count = 1;
  for (const int64_t size : shape) count *= size;
  Doubles data(count);
  for (size_t i = 0; i < count; ++i) data[i] = std::sin(1.7 * static_cast<double>(i + count)) / 2;
  return move_to(make(data, shape, LANTERN_FLOAT32), device);
}

inline Tensor parameter(const Sizes& shape, lantern_device device) {
  return call(find("requires_grad_"), {pattern(shape, device)});
}

inline void backward_from_squares(const Tensor& output) {
  const Tensor loss = call(find("mean"), {call(find("square"), {output})});
  lantern_tensor root = loss.get();
  ok(api().backward({&root, 1}, {}, {}, 0, nullptr));
}

inline Tensor convolve(const Tensor& input, const Tensor& weight) {
  return call(find("conv2d"),
              {input, weight, kNone, List(Ints{1, 1}), List(Ints{1, 1}), List(Ints{1, 1})});
}

// One layer with biases, whose input is as wide as its state.
struct Lstm {
  Lstm(int64_t batch, int64_t width, lantern_device device)
      : state(pattern({1, batch, width}, device)),
        weights{parameter({4 * width, width}, device), parameter({4 * width, width}, device),
                parameter({4 * width}, device), parameter({4 * width}, device)} {
    if (device.type == LANTERN_CUDA && uses_cudnn()) flatten(static_cast<int>(width));
  }

  Tensor operator()(const Tensor& input) const {
    lantern_value results[3];
    ok(try_call(
        find("lstm", "input"),
        {input, List(Tensors{state, state}), List(weights), true, 1, 0.0, true, false, false},
        results));
    api().value_release(&results[1]);
    api().value_release(&results[2]);
    return own(results[0].as.tensor);
  }

  Tensor state;
  Tensors weights;

 private:
  static bool uses_cudnn() {
    return setting(LANTERN_SETTING_CUDNN_VERSION) > 0 && setting(LANTERN_SETTING_CUDNN_ENABLED);
  }

  void flatten(int width) const {
    constexpr int kLstmMode = 2;
    ok(api().setting_set(LANTERN_SETTING_GRAD_MODE, 0));
    call(find("_cudnn_rnn_flatten_weight"),
         {List(weights), 4, width, kLstmMode, width, 0, 1, false, false});
    ok(api().setting_set(LANTERN_SETTING_GRAD_MODE, 1));
  }
};

class Optimizer {
 public:
  Optimizer(int32_t algorithm, const Tensors& parameters)
      : options_{algorithm, 0, 0, 0.01, 0.1, 0.9, 0, 0.9, 0.999, 1e-8} {
    for (const Tensor& x : parameters) slots_.push_back({x.get(), {}});
  }
  Optimizer(const Optimizer&) = delete;
  ~Optimizer() {
    for (const auto& slot : slots_) {
      for (lantern_tensor state : slot.state) api().tensor_release(state);
    }
  }

  void step_and_drop_gradients() {
    ok(api().optimizer_step(&options_, slots_.data(), slots_.size()));
    for (const auto& slot : slots_) ok(api().grad_set(slot.parameter, nullptr));
  }

 private:
  lantern_optimizer_options options_;
  std::vector<lantern_optimizer_slot> slots_;
};

inline int64_t gpu_number(int32_t property, lantern_device device = kGpu) {
  lantern_value value;
  ok(api().device_property(device, property, &value));
  return value.as.integer;
}
