// Calling an operator while a layer is on. Some cannot be taken as they are: a fused kernel may
// have no rule for a layer, and a few of libtorch's rules are wrong.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "transform/forward_forms.h"

namespace lantern::transform {

class PlainForm {
 public:
  explicit PlainForm(const c10::OperatorHandle& op);

  // In place of `op.callBoxed(stack)`.
  void call(const c10::OperatorHandle& op, torch::jit::Stack& stack) const;

  using Caller = void (*)(const c10::OperatorHandle&, torch::jit::Stack&);

 private:
  Caller caller_;
  ForwardForm forward_form_;
};

}  // namespace lantern::transform
