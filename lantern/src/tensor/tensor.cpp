#include "tensor/tensor.h"

#include <ATen/EmptyTensor.h>
#include <ATen/core/Formatting.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/lift_fresh.h>
#include <c10/core/GradMode.h>

#include <cstring>
#include <sstream>

#include "autograd/gradients.h"
#include "base/handles.h"
#include "base/value.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "device/huge_pages.h"
#include "kernels/transposing_copy.h"

// Later releases have none.
#if __has_include(<ATen/core/Dimname.h>)
#define LANTERN_NAMED_TENSORS
#endif

namespace lantern {
namespace {

at::Tensor view_of(const lantern_buffer& buffer, at::IntArrayRef sizes) {
  const c10::ScalarType dtype = dtype_of(buffer.dtype);
  if (c10::isQIntType(dtype)) fail(LANTERN_ERROR_TYPE, "a buffer cannot have a quantized dtype");
  at::detail::check_size_nonnegative(sizes);
  const size_t bytes = at::detail::computeStorageNbytesContiguous(sizes, c10::elementSize(dtype));
  if (bytes != buffer.bytes) {
    fail(LANTERN_ERROR_VALUE, "shape ", sizes, " needs ", bytes, " bytes of ", dtype,
         " data, but the buffer has ", buffer.bytes);
  }
  if (bytes == 0) return at::empty(sizes, at::TensorOptions(dtype));
  if (buffer.order == LANTERN_ROW_MAJOR) {
    return at::from_blob(buffer.data, sizes, at::TensorOptions(dtype));
  }
  at::DimVector strides(sizes.size(), 1);
  for (size_t i = 1; i < sizes.size(); ++i) strides[i] = strides[i - 1] * sizes[i - 1];
  return at::from_blob(buffer.data, sizes, strides, at::TensorOptions(dtype));
}

// Kernels assume that elements are aligned to their size, which R's complex vectors are not.
bool is_aligned(const lantern_buffer& buffer) {
  return reinterpret_cast<uintptr_t>(buffer.data) % c10::elementSize(dtype_of(buffer.dtype)) == 0;
}

at::Tensor read(const lantern_buffer& source, at::IntArrayRef sizes) {
  at::Tensor view = view_of(source, sizes);
  if (source.bytes == 0 || is_aligned(source)) return view;
  at::Tensor staged = at::empty_strided(sizes, view.strides(), view.options());
  std::memcpy(staged.data_ptr(), source.data, source.bytes);
  return staged;
}

void write(const lantern_buffer& target, const at::Tensor& values) {
  const at::Tensor view = view_of(target, values.sizes());
  if (target.bytes == 0 || is_aligned(target)) {
    prefer_huge_pages(target.data, target.bytes);
    copy_across_orders(view, values);
    return;
  }
  const at::Tensor staged = at::empty_strided(view.sizes(), view.strides(), view.options());
  std::memcpy(target.data, staged.copy_(values).data_ptr(), target.bytes);
}

at::Tensor copy_of(const lantern_buffer* source, at::IntArrayRef sizes, int32_t dtype,
                   lantern_device device) {
  const Untransformed untransformed;
  const at::Tensor data = read(*source, sizes);
  if (c10::isQIntType(dtype_of(dtype))) {
    fail(LANTERN_ERROR_TYPE, "a quantized tensor needs a scale: quantize a float tensor instead");
  }
  at::Tensor result = at::empty(data.sizes(), at::dtype(dtype_of(dtype)).device(device_of(device)));
  // copy_() would wake OpenMP's threads, which then spin and take cores from a loader's workers.
  const bool is_same = result.is_cpu() && result.dtype() == data.dtype() && data.is_contiguous();
  if (is_same && source->bytes > 0) {
    std::memcpy(result.data_ptr(), data.data_ptr(), source->bytes);
  } else {
    copy_across_orders(result, data);
  }
  if (is_on_gpu(result)) note_range(result, known_range(data));
  return result;
}

c10::IValue names_of([[maybe_unused]] const at::Tensor& tensor) {
#ifdef LANTERN_NAMED_TENSORS
  if (!tensor.has_names()) return {};
  c10::List<std::string> names;
  for (const at::Dimname& name : tensor.names()) names.emplace_back(name.symbol().toUnqualString());
  return names;
#else
  return {};
#endif
}

int64_t storage_id_of(const at::Tensor& tensor) {
  // Empty and meta tensors have no data, and sparse ones no storage, but each still needs an id.
  const void* address = tensor.unsafeGetTensorImpl();
  if (tensor.has_storage()) {
    const c10::Storage& storage = tensor.storage();
    address = storage.data() ? storage.data() : storage.unsafeGetStorageImpl();
  }
  return static_cast<int64_t>(reinterpret_cast<intptr_t>(address));
}

c10::IValue host_address_of(const at::Tensor& tensor) {
  const bool is_dense = tensor.is_cpu() && tensor.layout() == at::kStrided && tensor.has_storage();
  if (!is_dense || !tensor.is_contiguous() || tensor.is_conj() || tensor.is_neg() ||
      tensor.is_quantized() || tensor._is_zerotensor()) {
    return {};
  }
  return static_cast<int64_t>(reinterpret_cast<intptr_t>(tensor.data_ptr()));
}

const at::Tensor& readable(const at::Tensor& tensor) {
  if (!differs_by_sample(tensor)) return underlying(tensor);
  fail(LANTERN_ERROR_RUNTIME,
       "R cannot read this tensor inside `torch_vmap()`, as each sample has ",
       "values of its own. Compute with tensors, and use `torch_where()` in place of `if`.");
}

std::string text_of(const at::Tensor& tensor) {
  const c10::NoGradGuard no_grad;
  const Untransformed untransformed;
  std::ostringstream text;
  at::print(text, readable(tensor), /*linesize=*/80);
  return text.str();
}

c10::IValue property_of(const at::Tensor& tensor, int32_t property) {
  switch (property) {
    case LANTERN_PROPERTY_GRAD:
      return gradient_of(tensor);
    case LANTERN_PROPERTY_STRIDES:
      return tensor.strides();
    case LANTERN_PROPERTY_NAMES:
      return names_of(tensor);
    case LANTERN_PROPERTY_CONTIGUOUS:
      return tensor.is_contiguous();
    case LANTERN_PROPERTY_STORAGE_ID:
      return storage_id_of(tensor);
    case LANTERN_PROPERTY_TEXT:
      return text_of(tensor);
    case LANTERN_PROPERTY_ELEMENT_SIZE:
      return tensor.element_size();
    case LANTERN_PROPERTY_STORAGE_OFFSET:
      return tensor.has_storage() ? tensor.storage_offset() : 0;
    case LANTERN_PROPERTY_STORAGE_BYTES:
      return static_cast<int64_t>(tensor.has_storage() ? tensor.storage().nbytes() : 0);
    case LANTERN_PROPERTY_HOST_ADDRESS:
      return host_address_of(tensor);
    default:
      fail(LANTERN_ERROR_VALUE, "there is no property with code ", property);
  }
}

}  // namespace

bool has_names(lantern_tensor tensor) { return !names_of(tensor_of(tensor)).isNone(); }

uint64_t tensor_footprint(lantern_tensor tensor, lantern_device* device) noexcept {
  *device = {LANTERN_CPU, -1};
  const c10::TensorImpl* impl = impl_of(tensor);
  if (!impl || impl == c10::UndefinedTensorImpl::singleton()) return 0;
  try {
    *device = to_abi(impl->device());
    if (!impl->has_storage()) {
      const at::Tensor self = optional_tensor_of(tensor);
      return is_wrapper(self) ? tensor_footprint(lend(inside_of(self)), device) : 0;
    }
    if (impl->is_meta()) return 0;
    if (impl->storage().unique()) return impl->storage().nbytes();
    // A graph saves an operator's result as another tensor on the same memory.
    const at::Tensor self = optional_tensor_of(tensor);
    return !self.is_view() && !self.is_leaf() ? self.nbytes() : 0;
  } catch (...) {
    return 0;
  }
}

void tensor_info(lantern_tensor tensor, lantern_tensor_info* info) {
  *info = {};
  const at::Tensor self = optional_tensor_of(tensor);
  if (!self.defined()) return;
  info->flags = LANTERN_TENSOR_DEFINED;
  if (self.requires_grad()) info->flags |= LANTERN_TENSOR_REQUIRES_GRAD;
  if (!self.requires_grad() || self.is_leaf()) info->flags |= LANTERN_TENSOR_LEAF;
  if (self.has_storage()) info->flags |= LANTERN_TENSOR_HAS_STORAGE;
  info->dtype = static_cast<int32_t>(self.scalar_type());
  info->layout = static_cast<int32_t>(self.layout());
  info->device = to_abi(self.device());
  info->element_count = self.numel();
  info->rank = self.sizes().size();
  info->sizes = self.sizes().data();
}

void tensor_property(lantern_tensor tensor, int32_t property, lantern_value* value) {
  *value = unbox(property_of(tensor_of(tensor), property));
}

void tensor_from_host(const lantern_buffer* source, const int64_t* sizes, size_t rank,
                      int32_t dtype, lantern_device device, lantern_tensor* tensor) {
  at::Tensor result = copy_of(source, {sizes, rank}, dtype, device);
  // A transform lets a function change only the tensors that it has made.
  *tensor = hand_over(is_transforming() ? at::lift_fresh(result) : std::move(result));
}

void tensor_to_host(lantern_tensor tensor, const lantern_buffer* target) {
  const c10::NoGradGuard no_grad;
#ifdef LANTERN_NAMED_TENSORS
  const at::NoNamesGuard no_names;
#endif
  const Untransformed untransformed;
  const at::Tensor given = tensor_of(tensor);
  const at::Tensor& self = readable(given);
  if (self.is_meta()) fail(LANTERN_ERROR_VALUE, "a tensor on the meta device has no values");
  if (self.layout() != at::kStrided) {
    fail(LANTERN_ERROR_TYPE, "a tensor with layout ", self.layout(), " must be made dense first");
  }
  write(*target, self.is_quantized() ? self.dequantize() : self);
}

}  // namespace lantern
