// Operators that a function transform cannot take as they are. A fused kernel may have no rule for
// a layer, or a forward derivative whose own derivative is wrong.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

namespace lantern::transform {

// Takes the place of `op.callBoxed(stack)` while a layer is on.
using PlainForm = void (*)(const c10::OperatorHandle& op, torch::jit::Stack& stack);

// Null for an operator that needs none.
PlainForm plain_form_of(const c10::OperatorHandle& op);

}  // namespace lantern::transform
