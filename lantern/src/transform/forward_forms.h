// Operators whose forward derivative in libtorch is wrong, or right only as a first derivative: it
// takes a mean, a variance or a factorization for a constant.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "checks/call.h"

namespace lantern::transform {

// Replaces the `results` of a call that has passed the operator's own checks by equal ones, from
// operators whose derivatives are right.
using ForwardForm = void (*)(const Call& call, torch::jit::Stack& results);

// Null for an operator that needs none.
ForwardForm forward_form_of(const c10::FunctionSchema& schema);

}  // namespace lantern::transform
