// A backward pass that must itself be differentiable. It computes the results again with autograd
// on, from the same inputs and the same random numbers, and differentiates those.
#pragma once

#include <torch/csrc/autograd/edge.h>

#include <memory>

#include "compile/recorder.h"

namespace lantern::compile {

class Recomputation {
 public:
  // Before the derivative is recorded. Null if the call could not be made again to the same effect.
  static std::unique_ptr<Recomputation> from(Recorder& recorder,
                                             const std::vector<at::Tensor>& roots);

  // What a replay began with.
  struct Start {
    std::vector<at::Tensor> inputs;  // with no history, which could lead back to the node
    std::vector<int64_t> versions;
    std::vector<at::Generator> generators;
  };

  Start start(const std::vector<at::Tensor>& inputs) const;

  // Gives the gradients of the inputs in `wanted`, whose histories are `edges`.
  std::vector<at::Tensor> run(const Start& start, const std::vector<size_t>& wanted,
                              const torch::autograd::edge_list& edges,
                              const std::vector<at::Tensor>& seeds) const;

 private:
  enum Use : uint8_t { kUnused, kRead, kWritten };

  CallLog log_;
  std::vector<Use> uses_;  // by input
  std::vector<at::Generator> generators_;
};

// Fails as autograd does for a saved tensor that has changed.
void check_version(int64_t now, int64_t then);

}  // namespace lantern::compile
