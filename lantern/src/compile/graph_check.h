// Whether a new graph gives what its steps give when they run one by one.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <vector>

namespace lantern::compile {

// Tensors and their device's generator, as they are now. The copies are on the host.
class Checkpoint {
 public:
  Checkpoint(std::vector<at::Tensor> tensors, c10::Device device);
  Checkpoint(const Checkpoint&) = delete;
  ~Checkpoint();

  void restore();

 private:
  void put_generator_at(const at::Tensor& state);

  std::vector<at::Tensor> tensors_;
  std::vector<at::Tensor> copies_;
  at::Generator generator_;
  at::Tensor generator_state_;
  at::Generator set_aside_;  // shares the generator's own state, until the first restore()
};

// The values of flat tensors, and the state of their device's generator. Of a tensor with over a
// million values it takes that many, evenly spaced.
class Outcome {
 public:
  Outcome(const std::vector<at::Tensor>& tensors, c10::Device device);

  // Some kernels add in any order, so fractions need only be close.
  bool agrees_with(const Outcome& other) const;

 private:
  std::vector<at::Tensor> samples_;
};

}  // namespace lantern::compile
