// One run of an operator on the CPU, whose results are then written to the device.
#pragma once

#include <ATen/core/grad_mode.h>
#include <ATen/cuda/PhiloxCudaState.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

#include <optional>

#include "kernels.h"

namespace simulated {

// Where an operator's random numbers start in libtorch's own CUDA generator, which its host code
// advances. In a graph that is read from the device at each launch, as kernels do.
class Draws {
 public:
  Draws(const c10::OperatorHandle& op, const Stack& arguments);
  uint64_t seed() const;

 private:
  at::PhiloxCudaState state_;
};

// Seeds the CPU's generator while it lives, and gives it back as it was.
class BorrowedGenerator {
 public:
  explicit BorrowedGenerator(uint64_t seed);
  BorrowedGenerator(const BorrowedGenerator&) = delete;
  ~BorrowedGenerator();

 private:
  Tensor state_;
};

// While it lives, a kernel's own operators can be differentiated.
struct WithAutograd {
  c10::impl::ForceDispatchKeyGuard keys{c10::default_included_set, c10::default_excluded_set};
  c10::AutoGradMode mode{true};
};

Tensors gradients(const Tensors& outputs, const Tensors& inputs, const Tensors& output_grads);

class HostRun {
 public:
  // Leaves `arguments` as they are. With no `kernel`, the operator's own for the CPU runs.
  HostRun(const c10::OperatorHandle& op, HostKernel kernel, const Stack& arguments,
          const Draws& draws);

  // The CPU's error, if it gave one.
  const std::optional<std::string>& refusal() const { return refusal_; }

  // Writes the values into the arguments that the operator changes, and into its `results`.
  void deliver(c10::IValue* results) const;

  // Results on the device, for when the operator's host code made none.
  Stack make_results() const;

 private:
  void run(const c10::OperatorHandle& op, HostKernel kernel, const Draws& draws);

  const c10::FunctionSchema& schema_;
  const Stack& arguments_;
  c10::Device device_;
  Stack twins_;
  Stack values_;
  std::optional<std::string> refusal_;
};

}  // namespace simulated
