// What belongs to the process: settings, devices and random number generators.

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/csrc/autograd/anomaly_mode.h>
#include <torch/version.h>

#include <limits>
#include <mutex>

#include "entries.h"
#include "handles.h"

namespace lantern {
namespace {

// Far above any machine's cores, and far below the count at which OpenMP aborts the process.
constexpr int64_t kMostThreads = 1024;

int thread_count_of(int64_t value) {
  if (value < 1 || value > kMostThreads) {
    fail(LANTERN_ERROR_VALUE, "the number of threads must be from 1 to ", kMostThreads);
  }
  return static_cast<int>(value);
}

c10::DeviceType device_type_of(int32_t type) {
  if (type < 0 || type >= static_cast<int32_t>(c10::COMPILE_TIME_MAX_DEVICE_TYPES)) {
    fail(LANTERN_ERROR_VALUE, "there is no device type with code ", type);
  }
  return static_cast<c10::DeviceType>(type);
}

int64_t count_of(c10::DeviceType type) {
  if (!c10::impl::hasDeviceGuardImpl(type)) return 0;
  return c10::impl::getDeviceGuardImpl(type)->deviceCount();
}

int64_t read_setting(int32_t setting) {
  switch (setting) {
    case LANTERN_SETTING_GRAD_MODE:
      return c10::GradMode::is_enabled();
    case LANTERN_SETTING_DETECT_ANOMALY:
      return torch::autograd::AnomalyMode::is_enabled();
    case LANTERN_SETTING_THREADS:
      return at::get_num_threads();
    case LANTERN_SETTING_INTEROP_THREADS:
      return static_cast<int64_t>(at::get_num_interop_threads());
    case LANTERN_SETTING_DEFAULT_DTYPE:
      return static_cast<int64_t>(c10::get_default_dtype_as_scalartype());
    case LANTERN_SETTING_CPU_CACHE_LIMIT:
      return cpu_cache_limit();
    case LANTERN_SETTING_CPU_BYTES_CACHED:
      return cpu_bytes_cached();
    case LANTERN_SETTING_CPU_BYTES_LIVE:
      return cpu_bytes_live();
    case LANTERN_SETTING_HAS_MKL:
      return at::hasMKL();
    case LANTERN_SETTING_HAS_MKLDNN:
      return at::hasMKLDNN();
    case LANTERN_SETTING_HAS_OPENMP:
      return at::hasOpenMP();
    default:
      fail(LANTERN_ERROR_VALUE, "there is no setting with code ", setting);
  }
}

void set_default_dtype(c10::ScalarType dtype) {
  if (dtype != at::kFloat && dtype != at::kDouble && dtype != at::kHalf && dtype != at::kBFloat16) {
    fail(LANTERN_ERROR_TYPE, "the default dtype must be float16, bfloat16, float32 or float64");
  }
  c10::set_default_dtype(c10::scalarTypeToTypeMeta(dtype));
}

}  // namespace

const char* libtorch_version() noexcept { return TORCH_VERSION; }

void setting_get(int32_t setting, int64_t* value) { *value = read_setting(setting); }

void setting_set(int32_t setting, int64_t value) {
  switch (setting) {
    case LANTERN_SETTING_GRAD_MODE:
      return c10::GradMode::set_enabled(value != 0);
    case LANTERN_SETTING_DETECT_ANOMALY:
      return torch::autograd::AnomalyMode::set_enabled(value != 0);
    case LANTERN_SETTING_THREADS:
      return at::set_num_threads(thread_count_of(value));
    case LANTERN_SETTING_INTEROP_THREADS:
      return at::set_num_interop_threads(thread_count_of(value));
    case LANTERN_SETTING_DEFAULT_DTYPE:
      return set_default_dtype(dtype_of(value));
    case LANTERN_SETTING_CPU_CACHE_LIMIT:
      return set_cpu_cache_limit(value);
    default:
      fail(LANTERN_ERROR_VALUE, "the setting with code ", setting, " cannot be changed");
  }
}

void device_count(int32_t type, int64_t* count) { *count = count_of(device_type_of(type)); }

c10::Device device_of(lantern_device device) {
  const c10::DeviceType type = device_type_of(device.type);
  if (type == c10::kMeta || (type == c10::kCPU && device.index <= 0)) return {type};

  const std::string name = c10::DeviceTypeName(type, /*lower_case=*/true);
  if (!c10::impl::hasDeviceGuardImpl(type)) {
    fail(LANTERN_ERROR_DEVICE, "this libtorch was built without support for ", name);
  }
  const int64_t count = count_of(type);
  if (count == 0)
    fail(LANTERN_ERROR_DEVICE, "no ", name, " device with a working driver was found");
  if (device.index < -1 || device.index >= count) {
    fail(LANTERN_ERROR_DEVICE, "there is no ", name, ":", device.index, "; the last one is ", name,
         ":", count - 1);
  }
  return {type, static_cast<c10::DeviceIndex>(device.index)};
}

void seed_all(uint64_t seed) { at::manual_seed(seed); }

void generator_new(lantern_generator* generator) {
  *generator = new lantern_generator_s{at::detail::createCPUGenerator()};
}

void generator_default(lantern_device device, lantern_generator* generator) {
  *generator = new lantern_generator_s{at::globalContext().defaultGenerator(device_of(device))};
}

void generator_seed_get(lantern_generator generator, uint64_t* seed) {
  const std::lock_guard<std::mutex> lock(generator_of(generator).mutex());
  *seed = generator_of(generator).current_seed();
}

void generator_seed_set(lantern_generator generator, uint64_t seed) {
  const std::lock_guard<std::mutex> lock(generator_of(generator).mutex());
  generator_of(generator).set_current_seed(seed);
}

void generator_state_get(lantern_generator generator, lantern_tensor* state) {
  const std::lock_guard<std::mutex> lock(generator_of(generator).mutex());
  *state = hand_over(generator_of(generator).get_state());
}

void generator_state_set(lantern_generator generator, lantern_tensor state) {
  const std::lock_guard<std::mutex> lock(generator_of(generator).mutex());
  generator_of(generator).set_state(tensor_of(state));
}

void generator_release(lantern_generator generator) noexcept { delete generator; }

}  // namespace lantern
