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

template <typename Function>
c10::IValue map_tensors(const c10::IValue& value, const Function& function) {
  if (value.isTensor()) return value.toTensor().defined() ? function(value.toTensor()) : value;
  if (!value.isList()) return value;
  c10::impl::GenericList items(value.toList().elementType());
  for (const c10::IValue& item : value.toListRef()) items.push_back(map_tensors(item, function));
  return items;
}

inline bool is_plain(const Tensor& tensor) {
  return tensor.defined() && tensor.layout() == at::kStrided && !tensor.is_quantized() &&
         !tensor.is_nested() && tensor.has_storage();
}

// Names are whole, as in "aten::add.out". Each is null for an operator that it does not have.
HostKernel attention_kernel(const std::string& name);
HostKernel cuda_only_kernel(const std::string& name);
HostKernel cudnn_kernel(const std::string& name);

// A CPU tensor on the same bytes.
Tensor host_view(const Tensor& tensor);

// `tensor`'s shape over other bytes.
Tensor laid_over(const Tensor& tensor, c10::Storage storage);

// Whether operators go into a graph, and do not run.
bool is_capturing();

// What a graph keeps of these values: a device's addresses, and not its memory.
Stack as_captured(c10::ArrayRef<c10::IValue> values);

// Calls an operator through the dispatcher.
Stack call(const char* name, const char* overload, Stack arguments);

// What an operator's CUDA kernel would end with, given these arguments.
Status kernel_status(const c10::FunctionSchema& schema, const Stack& arguments);

// Whether an operator's CUDA kernel asserts on whatever its host code lets by and the CPU refuses.
bool asserts_what_cpu_checks(const std::string& bare_name);

// These act on SIMULATED_CUDA_FAULT. The name is bare, as in "add".
void fail_if_asked(const std::string& name);
bool is_left_out_of_graphs(const std::string& name);

}  // namespace simulated
