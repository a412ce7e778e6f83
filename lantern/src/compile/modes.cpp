#include "compile/modes.h"

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "runtime/autocast.h"
#include "runtime/process.h"

namespace lantern::compile {

Modes current_modes(bool uses_gpu) {
  Modes modes{};
  auto next = modes.begin();
  for (const int32_t setting :
       {LANTERN_SETTING_GRAD_MODE, LANTERN_SETTING_DETECT_ANOMALY, LANTERN_SETTING_THREADS,
        LANTERN_SETTING_DEFAULT_DTYPE, LANTERN_SETTING_CUDNN_ENABLED,
        LANTERN_SETTING_CUDNN_BENCHMARK, LANTERN_SETTING_CUDNN_DETERMINISTIC}) {
    setting_get(setting, &*next++);
  }
  for (const int32_t device_type : {LANTERN_CPU, LANTERN_CUDA, LANTERN_MPS, LANTERN_XPU}) {
    lantern_autocast autocast;
    autocast_get(device_type, &autocast);
    *next++ = autocast.enabled ? autocast.dtype : -1;
  }
  if (uses_gpu) {
    setting_get(LANTERN_SETTING_CUDNN_TF32, &*next++);
    setting_get(LANTERN_SETTING_MATMUL_TF32, &*next++);
    *next = static_cast<uint8_t>(c10::impl::getDeviceGuardImpl(c10::kCUDA)->getDevice().index());
  }
  return modes;
}

}  // namespace lantern::compile
