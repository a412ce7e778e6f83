// What libtorch's kernels assume and do not check. Breaking one of these crashes or hangs them.
#pragma once

#include <ATen/core/function_schema.h>
#include <ATen/core/stack.h>

#include <vector>

namespace lantern {

// An operator's arguments, boxed and about to be passed to it.
struct Call {
  const c10::FunctionSchema& schema;
  const torch::jit::Stack& stack;

  // None if this overload has no such parameter.
  const c10::IValue& operator[](const char* parameter) const;
};

// Fails unless the call is safe.
using Precondition = void (*)(const Call&);

// Looked up once for each overload. Most have none.
std::vector<Precondition> preconditions_of(const c10::FunctionSchema& schema);

void check_preconditions(const std::vector<Precondition>& preconditions, const Call& call);

}  // namespace lantern
