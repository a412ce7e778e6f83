// How the CPU allocator reports to the profiler.
#pragma once

#include <c10/core/Allocator.h>

#include <atomic>

namespace lantern {

// Cheaper to read than libtorch's own, which is in thread-local storage.
inline std::atomic<bool> is_profiling{false};

// `bytes` is negative for a block that is freed.
inline void report_to_profiler(void* data, int64_t bytes) {
  if (is_profiling.load(std::memory_order_relaxed)) {
    c10::reportMemoryUsageToProfiler(data, bytes, 0, 0, c10::Device(c10::DeviceType::CPU));
  }
}

}  // namespace lantern
