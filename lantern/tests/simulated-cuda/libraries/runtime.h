// What the files of the stand-in for libcudart share.
#pragma once

#include <cuda_runtime_api.h>

#include "../device.h"

inline thread_local cudaError_t last_error = cudaSuccess;

// Every failure is returned through this, so that cudaGetLastError() has it.
inline cudaError_t report(simulated::Status status) {
  const auto error = static_cast<cudaError_t>(status);
  if (error != cudaSuccess) last_error = error;
  return error;
}
