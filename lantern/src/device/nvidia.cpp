#include "device/nvidia.h"

#include <ATen/detail/CUDAHooksInterface.h>

#include <array>

#include "base/error.h"

#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace lantern {
namespace {

struct Library {
  std::string on_windows;
  std::string elsewhere;
};

// Null unless the library is in the process already: loading one by name could find a stranger.
void* loaded_symbol(const Library& library, const char* name) {
#ifdef _WIN32
  const HMODULE module = GetModuleHandleA(library.on_windows.c_str());
  return module ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
#else
  // This searches libtorch's own dependencies, some of which official builds rename.
  if (void* symbol = dlsym(RTLD_DEFAULT, name)) return symbol;
  void* handle = dlopen(library.elsewhere.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  return handle ? dlsym(handle, name) : nullptr;
#endif
}

void* runtime_symbol(const char* name) {
  const int64_t major = compiled_cuda_version() / 1000;
  const Library runtime{c10::str("cudart64_", major == 11 ? 110 : major, ".dll"),
                        c10::str("libcudart.so.", major)};
  return loaded_symbol(runtime, name);
}

// Gives the runtime's status, which is 0 for success.
template <typename... Arguments>
int call_runtime(const char* function, Arguments... arguments) {
  void* symbol = runtime_symbol(function);
  if (!symbol) fail(LANTERN_ERROR_DEVICE, "no CUDA runtime is loaded");
  return reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...);
}

template <typename... Arguments>
void ask_driver(const char* function, Arguments... arguments) {
  void* symbol = loaded_symbol({"nvcuda.dll", "libcuda.so.1"}, function);
  if (!symbol) fail(LANTERN_ERROR_DEVICE, "no NVIDIA driver with ", function, " is loaded");
  const int status = reinterpret_cast<int (*)(Arguments...)>(symbol)(arguments...);
  if (status != 0) fail(LANTERN_ERROR_DEVICE, "the driver's ", function, " gave error ", status);
}

int driver_device(int index) {
  int device = 0;
  ask_driver("cuDeviceGet", &device, index);
  return device;
}

int64_t gpu_attribute(int index, int attribute) {
  int value = 0;
  ask_driver("cuDeviceGetAttribute", &value, attribute, driver_device(index));
  return value;
}

}  // namespace

int64_t compiled_cuda_version() {
  const at::CUDAHooksInterface& hooks = at::detail::getCUDAHooks();
  return hooks.hasCUDART() ? hooks.versionCUDART() : 0;
}

int64_t compiled_cudnn_version() {
  const at::CUDAHooksInterface& hooks = at::detail::getCUDAHooks();
  return hooks.hasCuDNN() ? hooks.versionCuDNN() : 0;
}

int64_t loaded_cuda_version() {
  if (compiled_cuda_version() == 0) return 0;
  void* symbol = runtime_symbol("cudaRuntimeGetVersion");
  int version = 0;
  return symbol && reinterpret_cast<int (*)(int*)>(symbol)(&version) == 0 ? version : 0;
}

int64_t loaded_cudnn_version() {
  const int64_t compiled = compiled_cudnn_version();
  if (compiled == 0) return 0;
  // 8.9.7 is 8907, and 9.1.0 is 90100.
  const int64_t major = compiled / (compiled < 10000 ? 1000 : 10000);
  const Library cudnn{c10::str("cudnn64_", major, ".dll"), c10::str("libcudnn.so.", major)};
  void* symbol = loaded_symbol(cudnn, "cudnnGetVersion");
  return symbol ? static_cast<int64_t>(reinterpret_cast<size_t (*)()>(symbol)()) : 0;
}

std::string gpu_name(int index) {
  std::array<char, 256> name{};
  ask_driver("cuDeviceGetName", name.data(), static_cast<int>(name.size() - 1),
             driver_device(index));
  return name.data();
}

std::vector<int64_t> gpu_capability(int index) {
  constexpr int kMajor = 75;  // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
  constexpr int kMinor = 76;
  return {gpu_attribute(index, kMajor), gpu_attribute(index, kMinor)};
}

int64_t gpu_total_memory(int index) {
  size_t bytes = 0;
  ask_driver("cuDeviceTotalMem_v2", &bytes, driver_device(index));
  return static_cast<int64_t>(bytes);
}

// The runtime, unlike the driver, makes the device's context if there is none yet.
int64_t current_gpu_free_memory() {
  size_t free = 0;
  size_t total = 0;
  const int status = call_runtime("cudaMemGetInfo", &free, &total);
  if (status != 0) fail(LANTERN_ERROR_DEVICE, "cudaMemGetInfo gave error ", status);
  return static_cast<int64_t>(free);
}

bool can_restart_capture() { return runtime_symbol("cudaStreamBeginCapture") != nullptr; }

bool is_capture_intact(void* stream) {
  constexpr int kActive = 1;  // cudaStreamCaptureStatusActive
  int state = 0;
  return call_runtime("cudaStreamIsCapturing", stream, &state) == 0 && state == kActive;
}

void restart_capture(void* stream, int mode) {
  void* graph = nullptr;
  if (call_runtime("cudaStreamEndCapture", stream, &graph) == 0) {
    call_runtime("cudaGraphDestroy", graph);
  }
  // The next launch would otherwise be blamed for it.
  call_runtime("cudaGetLastError");
  call_runtime("cudaStreamBeginCapture", stream, mode);
}

}  // namespace lantern
