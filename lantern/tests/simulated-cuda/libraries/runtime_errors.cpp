// The runtime's last error, and the words for one.

#include <utility>

#include "runtime.h"

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  return simulated::describe(static_cast<simulated::Status>(error));
}

const char* cudaGetErrorName(cudaError_t error) {
  return error == cudaErrorAssert ? "cudaErrorAssert" : "cudaErrorUnknown";
}
