#include "runtime/process.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/AutogradState.h>
#include <c10/core/GradMode.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/csrc/autograd/anomaly_mode.h>
#include <torch/version.h>

#include <limits>
#include <mutex>

#include "base/handles.h"
#include "device/allocator.h"
#include "device/device.h"
#include "device/nvidia.h"
#include "runtime/autocast.h"

namespace lantern {
namespace {

// Far above any machine's cores, and far below the count at which OpenMP aborts the process.
constexpr int64_t kMostThreads = 1024;

int thread_count_of(int64_t value) {
  if (value < 1 || value > kMostThreads) {
    fail(LANTERN_ERROR_VALUE, "the number of threads must be from 1 to ", kMostThreads);
  }
  if (!fork_state.is_fork || value == 1) return static_cast<int>(value);
  TORCH_WARN("A forked process keeps to one thread, as more could hang it.");
  return 1;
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
    case LANTERN_SETTING_CPU_CACHE_SMALLEST:
      return cpu_cache_smallest();
    case LANTERN_SETTING_CUDNN_ENABLED:
      return at::globalContext().userEnabledCuDNN();
    case LANTERN_SETTING_CUDNN_BENCHMARK:
      return at::globalContext().benchmarkCuDNN();
    case LANTERN_SETTING_CUDNN_DETERMINISTIC:
      return at::globalContext().deterministicCuDNN();
    case LANTERN_SETTING_CUDNN_TF32:
      return at::globalContext().allowTF32CuDNN();
    case LANTERN_SETTING_MATMUL_TF32:
      return at::globalContext().allowTF32CuBLAS();
    case LANTERN_SETTING_FORK_COUNT:
      return fork_count;
    case LANTERN_SETTING_HAS_CUDA:
      return c10::impl::hasDeviceGuardImpl(c10::kCUDA);
    case LANTERN_SETTING_CUDA_VERSION:
      return compiled_cuda_version();
    case LANTERN_SETTING_CUDNN_VERSION:
      return compiled_cudnn_version();
    case LANTERN_SETTING_CUDA_LOADED_VERSION:
      return loaded_cuda_version();
    case LANTERN_SETTING_CUDNN_LOADED_VERSION:
      return loaded_cudnn_version();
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
      forget_autocast_copies();
      // So that forward and reverse derivatives stop at the same places.
      c10::AutogradState::get_tls_state().set_fw_grad_mode(value != 0);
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
    case LANTERN_SETTING_CPU_CACHE_SMALLEST:
      return set_cpu_cache_smallest(value);
    case LANTERN_SETTING_CUDNN_ENABLED:
      return at::globalContext().setUserEnabledCuDNN(value != 0);
    case LANTERN_SETTING_CUDNN_BENCHMARK:
      return at::globalContext().setBenchmarkCuDNN(value != 0);
    case LANTERN_SETTING_CUDNN_DETERMINISTIC:
      return at::globalContext().setDeterministicCuDNN(value != 0);
    case LANTERN_SETTING_CUDNN_TF32:
      return at::globalContext().setAllowTF32CuDNN(value != 0);
    case LANTERN_SETTING_MATMUL_TF32:
      return at::globalContext().setAllowTF32CuBLAS(value != 0);
    case LANTERN_SETTING_FORK_COUNT:
      fork_count = value;
      return;
    default:
      fail(LANTERN_ERROR_VALUE, "the setting with code ", setting, " cannot be changed");
  }
}

void seed_all(uint64_t seed) {
  if (!fork_state.is_fork) return at::manual_seed(seed);
  lantern_generator_s cpu{at::detail::getDefaultCPUGenerator()};
  generator_seed_set(&cpu, seed);
}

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
