// Records the backward pass of a function's results, which will run later and outside it.
#pragma once

#include "compile/recorder.h"

namespace lantern::compile {

// The edges by which the nodes from `first_node` on lead to leaves and to older nodes.
std::vector<torch::autograd::Edge*> edges_to_older(std::vector<torch::autograd::Edge*> edges,
                                                   uint64_t first_node);

// As autograd_grad(), with the graph kept and unused inputs allowed.
std::vector<at::Tensor> gradients_of(c10::ArrayRef<at::Tensor> roots,
                                     c10::ArrayRef<at::Tensor> seeds,
                                     c10::ArrayRef<at::Tensor> inputs, uint32_t flags = 0);

struct Derivative {
  // If not empty, there is no backward pass: it would fail with this message.
  std::string failure;
  size_t first_step = 0;  // on the recorder's tape
  BufferId first_buffer = 0;
  std::vector<View> seeds;      // the gradient of each root
  std::vector<size_t> inputs;   // those that get a gradient
  std::vector<View> gradients;  // theirs
};

// Leaves the roots' graph as it was. It may end in a refusal.
Derivative record_derivative(Recorder& recorder, const std::vector<at::Tensor>& roots);

}  // namespace lantern::compile
