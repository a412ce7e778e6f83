#include "device/device.h"

#include <ATen/Context.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "base/handles.h"
#include "base/value.h"
#include "device/cuda_memory.h"
#include "device/kept_graphs.h"
#include "device/nvidia.h"

namespace lantern {
namespace {

const c10::impl::DeviceGuardImplInterface& guard_of(c10::Device device) {
  return *c10::impl::getDeviceGuardImpl(device.type());
}

// A device that is there and ready for use, with the current index in place of -1.
c10::Device started(lantern_device wanted) {
  const c10::Device device = device_of(wanted);
  if (device.is_cpu() || device.is_meta()) {
    fail(LANTERN_ERROR_VALUE, "the device must be a GPU, not ", device);
  }
  if (device.is_cuda()) at::globalContext().lazyInitDevice(device.type());
  return device.has_index() ? device : guard_of(device).getDevice();
}

void require_cuda(c10::Device device) {
  if (!device.is_cuda()) fail(LANTERN_ERROR_NOT_IMPLEMENTED, "this needs CUDA, not ", device);
}

int64_t free_memory(c10::Device device) {
  const c10::DeviceGuard on_device(device);
  return current_gpu_free_memory();
}

c10::IValue property_of(c10::Device device, int32_t property) {
  if (property != LANTERN_DEVICE_INDEX) require_cuda(device);
  switch (property) {
    case LANTERN_DEVICE_INDEX:
      return static_cast<int64_t>(device.index());
    case LANTERN_DEVICE_NAME:
      return gpu_name(device.index());
    case LANTERN_DEVICE_CAPABILITY:
      return gpu_capability(device.index());
    case LANTERN_DEVICE_TOTAL_MEMORY:
      return gpu_total_memory(device.index());
    case LANTERN_DEVICE_FREE_MEMORY:
      return free_memory(device);
    case LANTERN_DEVICE_AVAILABLE_MEMORY:
      return free_memory(device) + cuda_bytes_releasable(device.index());
    case LANTERN_DEVICE_ALLOCATED_MEMORY:
      return cuda_bytes_allocated(device.index());
    case LANTERN_DEVICE_MEMORY_STATISTICS:
      return cuda_memory_statistics(device.index());
    case LANTERN_DEVICE_MEMORY_SNAPSHOT:
      return cuda_memory_snapshot();
    default:
      fail(LANTERN_ERROR_VALUE, "there is no device property with code ", property);
  }
}

}  // namespace

void device_count(int32_t type, int64_t* count) { *count = count_of(device_type_of(type)); }

void device_property(lantern_device device, int32_t property, lantern_value* value) {
  *value = unbox(property_of(started(device), property));
}

void device_command(lantern_device device, int32_t command) {
  const c10::Device target = started(device);
  switch (command) {
    case LANTERN_DEVICE_SELECT:
      return guard_of(target).setDevice(target);
    case LANTERN_DEVICE_SYNCHRONIZE:
      return guard_of(target).synchronizeDevice(target.index());
    case LANTERN_DEVICE_EMPTY_CACHE:
      require_cuda(target);
      drop_graphs();
      return empty_cuda_cache();
    case LANTERN_DEVICE_RESET_PEAKS:
      require_cuda(target);
      return reset_cuda_peaks(target.index());
    default:
      fail(LANTERN_ERROR_VALUE, "there is no device command with code ", command);
  }
}

void memory_history_set(int32_t device_type, const lantern_memory_history* history) {
  require_cuda(started({device_type, -1}));
  set_cuda_memory_history(*history);
}

}  // namespace lantern
