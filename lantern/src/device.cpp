// Devices: which are there, what they are, and what they can be told to do.

#include <ATen/Context.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "cuda_memory.h"
#include "entries.h"
#include "handles.h"
#include "nvidia.h"
#include "value.h"

namespace lantern {
namespace {

int64_t count_of(c10::DeviceType type) {
  if (!c10::impl::hasDeviceGuardImpl(type) || is_lost_in_fork(type)) return 0;
  return c10::impl::getDeviceGuardImpl(type)->deviceCount();
}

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

c10::DeviceType device_type_of(int32_t type) {
  if (type < 0 || type >= static_cast<int32_t>(c10::COMPILE_TIME_MAX_DEVICE_TYPES)) {
    fail(LANTERN_ERROR_VALUE, "there is no device type with code ", type);
  }
  return static_cast<c10::DeviceType>(type);
}

c10::Device device_of(lantern_device device) {
  const c10::DeviceType type = device_type_of(device.type);
  if (type == c10::kMeta || (type == c10::kCPU && device.index <= 0)) return {type};

  const std::string name = c10::DeviceTypeName(type, /*lower_case=*/true);
  if (!c10::impl::hasDeviceGuardImpl(type)) {
    fail(LANTERN_ERROR_DEVICE, "this libtorch was built without support for ", name);
  }
  if (is_lost_in_fork(type)) fail_in_fork();
  const int64_t count = count_of(type);
  if (count == 0)
    fail(LANTERN_ERROR_DEVICE, "no ", name, " device with a working driver was found");
  if (device.index < -1 || device.index >= count) {
    fail(LANTERN_ERROR_DEVICE, "there is no ", name, ":", device.index, "; the last one is ", name,
         ":", count - 1);
  }
  return {type, static_cast<c10::DeviceIndex>(device.index)};
}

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
