#include "base/value.h"

#include <ATen/core/jit_type.h>
#include <ATen/ops/scalar_tensor.h>

#include <cstring>
#include <string>

#include "base/deep_graphs.h"
#include "base/device_failure.h"
#include "base/handles.h"
#include "base/wrappers.h"

namespace lantern {
namespace {

[[noreturn]] void mismatch(const lantern_parameter& parameter) {
  fail(LANTERN_ERROR_TYPE, "argument `", parameter.name, "` has the wrong type");
}

c10::Scalar scalar_of(const lantern_value& value, const lantern_parameter& parameter) {
  switch (value.kind) {
    case LANTERN_KIND_BOOL:
      return value.as.integer != 0;
    case LANTERN_KIND_INT:
      return value.as.integer;
    case LANTERN_KIND_DOUBLE:
      return value.as.real;
    case LANTERN_KIND_COMPLEX:
      return c10::complex<double>(value.as.parts[0], value.as.parts[1]);
    default:
      mismatch(parameter);
  }
}

at::Tensor tensor_argument(const lantern_value& value, const lantern_parameter& parameter) {
  if (value.kind != LANTERN_KIND_TENSOR) {
    const c10::Scalar number = scalar_of(value, parameter);
    const Untransformed untransformed;
    at::Tensor wrapped = at::scalar_tensor(number, at::TensorOptions(number.type()));
    wrapped.unsafeGetTensorImpl()->set_wrapped_number(true);
    return wrapped;
  }
  check_survived_fork(impl_of(value.as.tensor));
  at::Tensor tensor = optional_tensor_of(value.as.tensor);
  constexpr uint32_t optional = LANTERN_PARAMETER_OPTIONAL | LANTERN_PARAMETER_OPTIONAL_ITEMS;
  if (!tensor.defined() && !(parameter.flags & optional)) {
    fail(LANTERN_ERROR_VALUE, "argument `", parameter.name, "` is an undefined tensor");
  }
  // Kernels copy the shape into arrays of this size, and several do not check it.
  constexpr int64_t kMostGpuDimensions = 25;
  if (tensor.is_cuda() && tensor.dim() > kMostGpuDimensions) {
    fail(LANTERN_ERROR_VALUE, "`", parameter.name, "` has ", tensor.dim(),
         " dimensions, but a GPU computes with at most 25. Make this tensor on the CPU.");
  }
  return tensor;
}

c10::IValue box_item(const lantern_value& value, const lantern_parameter& parameter) {
  switch (parameter.kind) {
    case LANTERN_KIND_TENSOR: {
      at::Tensor tensor = tensor_argument(value, parameter);
      return tensor.defined() ? c10::IValue(std::move(tensor)) : c10::IValue();
    }
    case LANTERN_KIND_SCALAR:
      return scalar_of(value, parameter);
    case LANTERN_KIND_DOUBLE:
      return scalar_of(value, parameter).toDouble();
    case LANTERN_KIND_DIMNAME:
      if (value.kind != LANTERN_KIND_STRING) mismatch(parameter);
      return "dimname::" + std::string(value.as.string.data, value.as.string.size);
    default:
      break;
  }
  if (value.kind != parameter.kind) mismatch(parameter);
  switch (value.kind) {
    case LANTERN_KIND_BOOL:
      return value.as.integer != 0;
    case LANTERN_KIND_INT:
      return value.as.integer;
    case LANTERN_KIND_STRING:
      return std::string(value.as.string.data, value.as.string.size);
    case LANTERN_KIND_DEVICE:
      return device_of(value.as.device);
    case LANTERN_KIND_GENERATOR:
      return generator_of(value.as.generator);
    case LANTERN_KIND_DTYPE:
      return dtype_of(value.as.integer);
    case LANTERN_KIND_LAYOUT:
      return enum_of<c10::Layout>(value.as.integer, "layout");
    case LANTERN_KIND_MEMORY_FORMAT:
      return enum_of<c10::MemoryFormat>(value.as.integer, "memory format");
    default:
      mismatch(parameter);
  }
}

c10::TypePtr item_type(const lantern_parameter& parameter) {
  switch (parameter.kind) {
    case LANTERN_KIND_TENSOR:
      if (parameter.flags & LANTERN_PARAMETER_OPTIONAL_ITEMS) return c10::OptionalType::ofTensor();
      return c10::TensorType::get();
    case LANTERN_KIND_INT:
      return c10::IntType::get();
    case LANTERN_KIND_DOUBLE:
      return c10::FloatType::get();
    case LANTERN_KIND_BOOL:
      return c10::BoolType::get();
    case LANTERN_KIND_SCALAR:
      return c10::NumberType::get();
    case LANTERN_KIND_STRING:
    case LANTERN_KIND_DIMNAME:
      return c10::StringType::get();
    default:
      mismatch(parameter);
  }
}

c10::IValue box_list(const lantern_value& value, const lantern_parameter& parameter) {
  if (value.kind != LANTERN_KIND_LIST) mismatch(parameter);
  c10::impl::GenericList list(item_type(parameter));
  list.reserve(value.as.list.size);
  const bool may_be_none = parameter.flags & LANTERN_PARAMETER_OPTIONAL_ITEMS;
  for (size_t i = 0; i < value.as.list.size; ++i) {
    const lantern_value& item = value.as.list.items[i];
    const bool none = may_be_none && item.kind == LANTERN_KIND_NONE;
    list.push_back(none ? c10::IValue() : box_item(item, parameter));
  }
  return list;
}

lantern_value unbox_string(const std::string& text) {
  char* data = new char[text.size() + 1];
  std::memcpy(data, text.c_str(), text.size() + 1);
  lantern_value value{LANTERN_KIND_STRING, {}};
  value.as.string = {data, text.size()};
  return value;
}

lantern_value unbox_list(c10::ArrayRef<c10::IValue> items, int32_t kind) {
  lantern_value value{LANTERN_KIND_LIST, {}};
  value.as.list = {new lantern_value[items.size()](), items.size()};
  try {
    for (size_t i = 0; i < items.size(); ++i) value.as.list.items[i] = unbox(items[i], kind);
  } catch (...) {
    value_release(&value);
    throw;
  }
  return value;
}

}  // namespace

c10::IValue box(const lantern_value& value, const lantern_parameter& parameter) {
  if (value.kind == LANTERN_KIND_NONE && (parameter.flags & LANTERN_PARAMETER_OPTIONAL)) return {};
  return parameter.flags & LANTERN_PARAMETER_LIST ? box_list(value, parameter)
                                                  : box_item(value, parameter);
}

lantern_value unbox(c10::IValue value, int32_t kind) {
  lantern_value result{LANTERN_KIND_NONE, {}};
  if (value.isTensor()) {
    result.kind = LANTERN_KIND_TENSOR;
    result.as.tensor = hand_over(std::move(value).toTensor());
  } else if (value.isInt()) {
    const bool is_code = kind >= LANTERN_KIND_DTYPE && kind <= LANTERN_KIND_QSCHEME;
    result.kind = is_code ? kind : LANTERN_KIND_INT;
    result.as.integer = value.toInt();
  } else if (value.isBool()) {
    result.kind = LANTERN_KIND_BOOL;
    result.as.integer = value.toBool();
  } else if (value.isDouble()) {
    result.kind = LANTERN_KIND_DOUBLE;
    result.as.real = value.toDouble();
  } else if (value.isComplexDouble()) {
    result.kind = LANTERN_KIND_COMPLEX;
    result.as.parts[0] = value.toComplexDouble().real();
    result.as.parts[1] = value.toComplexDouble().imag();
  } else if (value.isDevice()) {
    result.kind = LANTERN_KIND_DEVICE;
    result.as.device = to_abi(value.toDevice());
  } else if (value.isString()) {
    result = unbox_string(value.toStringRef());
  } else if (value.isList()) {
    result = unbox_list(value.toListRef(), kind);
  } else if (!value.isNone()) {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "lantern cannot return a ", value.tagKind());
  }
  return result;
}

void tensor_retain(lantern_tensor tensor) noexcept { hand_over(optional_tensor_of(tensor)); }

void tensor_release(lantern_tensor tensor) noexcept {
  // Freeing it may call the driver, and an error there would end the process.
  const bool is_driver_lost = fork_state.is_fork || has_gpu_failed;
  if (is_driver_lost && tensor && is_driver_memory(*impl_of(tensor))) return;
  free_without_recursion(take_over(tensor));
}

void value_release(lantern_value* value) noexcept {
  if (value->kind == LANTERN_KIND_TENSOR) {
    tensor_release(value->as.tensor);
  } else if (value->kind == LANTERN_KIND_STRING) {
    delete[] value->as.string.data;
  } else if (value->kind == LANTERN_KIND_LIST) {
    for (size_t i = 0; i < value->as.list.size; ++i) value_release(&value->as.list.items[i]);
    delete[] value->as.list.items;
  }
  value->kind = LANTERN_KIND_NONE;
}

}  // namespace lantern
