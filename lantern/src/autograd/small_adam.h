// Adam for a small parameter on the CPU. libtorch's kernel would wake its threads for each one,
// which takes longer than the update, and far longer on a busy machine.
#pragma once

#include <ATen/core/Tensor.h>
#include <lantern.h>

#include <array>

namespace lantern {

bool suits_small_adam(const lantern_optimizer_options& options, const at::Tensor& parameter);

// All are float32 or all are float64, but for the count, and they are laid out alike with no gaps.
void step_small_adam(const lantern_optimizer_options& options, const at::Tensor& parameter,
                     const at::Tensor& grad,
                     const std::array<at::Tensor, LANTERN_STATE_SIZE>& state);

}  // namespace lantern
