// No CUDA kernel runs on the stand-in. This library wraps each of libtorch's CUDA operators: its
// host code runs as it is, and then the CPU's kernel supplies the values.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>

#include <string>
#include <vector>

#include "../device.h"

namespace c10 {
class OperatorHandle;
}

namespace simulated {

using at::Tensor;
using Tensors = std::vector<Tensor>;
using Stack = std::vector<c10::IValue>;

// Replaces an operator's arguments, which are on the CPU, with its results.
using HostKernel = void (*)(Stack&);

inline Tensor tensor_or_undefined(const c10::IValue& value) {
  return value.isNone() ? Tensor() : value.toTensor();
}

// Names are whole, as in "aten::add.out". Each is null for an operator that it does not have.
HostKernel attention_kernel(const std::string& name);
HostKernel cuda_only_kernel(const std::string& name);
HostKernel cudnn_kernel(const std::string& name);

// A CPU tensor on the same bytes.
Tensor host_view(const Tensor& tensor);

// Calls an operator through the dispatcher.
Stack call(const char* name, const char* overload, Stack arguments);

// What an operator's CUDA kernel would end with, given these arguments.
Status kernel_status(const c10::FunctionSchema& schema, const Stack& arguments);

// Whether an operator's CUDA kernel asserts on whatever its host code lets by and the CPU refuses.
bool asserts_what_cpu_checks(const std::string& bare_name);

// Acts on SIMULATED_CUDA_FAULT. The name is bare, as in "add".
void fail_if_asked(const std::string& name);

}  // namespace simulated
