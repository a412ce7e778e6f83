// CPU tensors over the memory of device tensors, for the length of one kernel. They share storage
// just as the originals do, so views, in-place writes and overlap checks behave as on a GPU.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/core/ivalue.h>
#include <c10/core/CPUAllocator.h>

#include <cstring>
#include <utility>
#include <vector>

#include "simulated.h"

namespace simulated {

class Twins {
 public:
  c10::IValue to_host(const c10::IValue& value) {
    if (value.isStorage()) return host_storage(value.toStorage());
    return map_tensors(value, [this](const at::Tensor& tensor) { return host_tensor(tensor); });
  }

  // Passes on what the kernel did to its arguments' sizes and storage.
  void update_originals() {
    for (auto& [original, twin] : storages_) {
      if (twin.data() != host_address(original.data())) move_to_device(twin, original);
    }
    for (auto& [original, twin] : tensors_) {
      c10::TensorImpl& impl = *original.unsafeGetTensorImpl();
      const c10::Storage storage = device_storage(twin.storage());
      if (!storage.is_alias_of(original.storage())) impl.set_storage_keep_dtype(storage);
      copy_geometry(twin, impl);
    }
  }

  c10::IValue to_device(const c10::IValue& value) {
    return map_tensors(value, [this](const at::Tensor& tensor) { return device_tensor(tensor); });
  }

 private:
  template <typename Convert>
  static c10::IValue map_tensors(const c10::IValue& value, const Convert& convert) {
    if (value.isTensor()) return value.toTensor().defined() ? convert(value.toTensor()) : value;
    if (!value.isList()) return value;
    c10::impl::GenericList items(value.toList().elementType());
    for (const c10::IValue& item : value.toListRef()) items.push_back(map_tensors(item, convert));
    return items;
  }

  static void copy_geometry(const at::Tensor& source, c10::TensorImpl& target) {
    if (source.sizes() != target.sizes() || source.strides() != target.strides() ||
        source.storage_offset() != target.storage_offset()) {
      target.set_sizes_and_strides(source.sizes(), source.strides(), source.storage_offset());
    }
    if (const auto* names = source.unsafeGetTensorImpl()->named_tensor_meta()) {
      target.set_named_tensor_meta(names->clone());
    }
  }

  static at::Tensor tensor_like(const at::Tensor& model, c10::Storage storage) {
    const auto key = storage.device().is_cpu() ? c10::DispatchKey::CPU : c10::DispatchKey::CUDA;
    at::Tensor tensor = at::detail::make_tensor<c10::TensorImpl>(
        std::move(storage), c10::DispatchKeySet(key), model.dtype());
    copy_geometry(model, *tensor.unsafeGetTensorImpl());
    tensor._set_conj(model.is_conj());
    tensor._set_neg(model.is_neg());
    return tensor;
  }

  static void move_to_device(const c10::Storage& source, const c10::Storage& target) {
    c10::DataPtr data = device_allocator()->allocate(source.nbytes());
    if (data) std::memcpy(host_address(data.get()), source.data(), source.nbytes());
    target.set_data_ptr_noswap(std::move(data));
    target.set_nbytes(source.nbytes());
  }

  c10::Storage host_storage(const c10::Storage& storage) {
    if (storage.device().is_cpu()) return storage;
    for (const auto& [original, twin] : storages_) {
      if (original.is_alias_of(storage)) return twin;
    }
    const c10::Storage twin({}, storage.nbytes(), {host_address(storage.data()), c10::kCPU},
                            c10::GetCPUAllocator(), /*resizable=*/true);
    return storages_.emplace_back(storage, twin).second;
  }

  c10::Storage device_storage(const c10::Storage& storage) {
    for (const auto& [original, twin] : storages_) {
      if (twin.is_alias_of(storage)) return original;
    }
    const c10::Storage original({}, 0, device_allocator(), /*resizable=*/true);
    move_to_device(storage, original);
    return storages_.emplace_back(original, storage).first;
  }

  at::Tensor host_tensor(const at::Tensor& tensor) {
    if (!tensor.is_cuda()) return tensor;
    for (const auto& [original, twin] : tensors_) {
      if (original.is_same(tensor)) return twin;
    }
    return tensors_.emplace_back(tensor, tensor_like(tensor, host_storage(tensor.storage())))
        .second;
  }

  at::Tensor device_tensor(const at::Tensor& tensor) {
    for (const auto& [original, twin] : tensors_) {
      if (twin.is_same(tensor)) return original;
    }
    TORCH_CHECK_NOT_IMPLEMENTED(tensor.layout() == at::kStrided && !tensor.is_quantized(),
                                "the simulated device has no sparse or quantized tensors");
    const at::Tensor values = tensor._is_zerotensor() ? tensor.clone() : tensor;
    return tensor_like(values, device_storage(values.storage()));
  }

  std::vector<std::pair<c10::Storage, c10::Storage>> storages_;
  std::vector<std::pair<at::Tensor, at::Tensor>> tensors_;
};

}  // namespace simulated
