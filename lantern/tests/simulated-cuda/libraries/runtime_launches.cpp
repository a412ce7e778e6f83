// Kernels are registered, checked and counted. None runs.

#include <mutex>
#include <unordered_map>

#include "runtime.h"

using namespace simulated;

namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t shared_bytes;
  cudaStream_t stream;
};
thread_local Configuration pushed;

std::mutex mutex;
// Never destroyed: libtorch's own destructors still call CUDA.
auto& kernel_names = *new std::unordered_map<const void*, const char*>;

const char* name_of(const void* kernel) {
  const std::lock_guard<std::mutex> lock(mutex);
  const auto found = kernel_names.find(kernel);
  return found == kernel_names.end() ? "an unregistered kernel" : found->second;
}

bool is_valid(dim3 grid, dim3 block) {
  const size_t threads = size_t{block.x} * block.y * block.z;
  return grid.x > 0 && grid.y > 0 && grid.z > 0 && grid.x <= INT32_MAX && grid.y <= 65535 &&
         grid.z <= 65535 && threads > 0 && threads <= 1024;
}

}  // namespace

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** /*arguments*/,
                             size_t /*shared_bytes*/, cudaStream_t stream) {
  return report(is_valid(grid, block) ? launch(name_of(kernel), stream) : kInvalidConfiguration);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how, const void* kernel,
                                void** arguments) {
  return cudaLaunchKernel(kernel, how->gridDim, how->blockDim, arguments, 0, how->stream);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  *attributes = {};
  attributes->ptxVersion = attributes->binaryVersion = 10 * kCapabilityMajor + kCapabilityMinor;
  attributes->maxThreadsPerBlock = 1024;
  attributes->numRegs = 32;
  return report(use_context());
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void*, int,
                                                                   size_t, unsigned) {
  *blocks = 2;
  return report(use_context());
}

// The code that nvcc generates calls these.
extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) {
  static void* handle;
  return &handle;
}

void __cudaRegisterFunction(void** /*binary*/, const void* kernel, char*, const char* name) {
  const std::lock_guard<std::mutex> lock(mutex);
  kernel_names[kernel] = name;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                       cudaStream_t* stream) {
  *grid = pushed.grid;
  *block = pushed.block;
  *shared_bytes = pushed.shared_bytes;
  *stream = pushed.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
  *handle = kernel;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}
}
