// What a graph holds of an operator's call.

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <map>

#include "kernels.h"

namespace simulated {

bool is_capturing() {
  if (!capture().stream) return false;
  const auto* cuda = c10::impl::getDeviceGuardImpl(c10::kCUDA);
  const c10::Device device = cuda->getDevice();
  return cuda->getStream(device) != cuda->getDefaultStream(device);
}

Stack as_captured(c10::ArrayRef<c10::IValue> values) {
  std::map<const void*, c10::Storage> addresses;
  const auto captured = [&](const Tensor& tensor) {
    if (!is_plain(tensor)) return tensor;
    // A kernel takes a number on the host by value.
    if (!tensor.is_cuda() && tensor.dim() > 0) return tensor;
    if (!tensor.is_cuda()) {
      Tensor number = tensor.detach().clone();
      if (tensor.unsafeGetTensorImpl()->is_wrapped_number()) {
        number.unsafeGetTensorImpl()->set_wrapped_number(true);
      }
      return number;
    }
    const c10::Storage& memory = tensor.storage();
    c10::Storage& address = addresses[memory.unsafeGetStorageImpl()];
    if (!address) {
      c10::DataPtr bytes(memory.mutable_data(), tensor.device());
      address = c10::Storage({}, memory.nbytes(), std::move(bytes), nullptr, false);
    }
    return laid_over(tensor, address);
  };
  Stack kept;
  for (const c10::IValue& value : values) kept.push_back(map_tensors(value, captured));
  return kept;
}

}  // namespace simulated
