// Recurrent layers as a loop of plain operators, since no fused kernel takes a transform's wrapper.
// The preconditions have checked the shapes.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace lantern::transform {

void packing(const c10::OperatorHandle& op, torch::jit::Stack& stack);
void padding(const c10::OperatorHandle& op, torch::jit::Stack& stack);
void recurrent_cell(const c10::OperatorHandle& op, torch::jit::Stack& stack);
void recurrent_layers(const c10::OperatorHandle& op, torch::jit::Stack& stack);

}  // namespace lantern::transform
