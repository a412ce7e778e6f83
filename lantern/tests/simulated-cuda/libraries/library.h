// What each stand-in for a library has a copy of.
#pragma once

#include <string_view>

#include "../device.h"

// The stream of the handle that this thread set last.
inline thread_local const void* library_stream = nullptr;

// Making a handle allocates, which a capture forbids. Gives 1 on failure.
inline int start_library() { return simulated::capture().stream && simulated::unsafe_call(); }

// cuBLAS and cuDNN do not say why a launch failed: each has one code for "execution failed".
inline int launch_in_library(const char* name, const void* stream) {
  if (simulated::launch(name, stream) == simulated::kSuccess) return 0;
  return std::string_view(name).substr(0, 5) == "cudnn" ? 5000 : 13;
}
