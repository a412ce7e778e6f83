// The state of the simulated devices. It lives in the driver, as on a GPU.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace simulated {

// The driver and the runtime number their errors alike.
enum Status : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialized = 3,
  kUnloading = 4,
  kInvalidConfiguration = 9,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kIllegalState = 401,
  kNotFound = 500,
  kIllegalAddress = 700,
  kAssert = 710,
  kCaptureUnsupported = 900,
  kCaptureInvalidated = 901,
  kCapturedEvent = 907,
};

// In CUDA's words, by which libtorch and the package recognize an error.
const char* describe(Status status);

constexpr int kMostDevices = 2;
constexpr const char* kDeviceName = "Simulated CUDA device";
constexpr int kCapabilityMajor = 8;
constexpr int kCapabilityMinor = 6;

// The SIMULATED_CUDA_* settings.
int device_count();
size_t capacity();
bool spills();
bool computes_values();

// An address on a device is that of its bytes on the host, with a bit set that makes it unreadable.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 48;

inline bool is_on_device(const void* address) {
  return (reinterpret_cast<uintptr_t>(address) & kDeviceBit) != 0;
}

inline void* host_address(const void* address) {
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(address) & ~kDeviceBit);
}

// Starts the driver if need be. It fails in a fork, during exit, and with no devices.
Status start();
// Also makes the current device's context, and fails once a kernel has ruined it.
Status use_context();
bool has_context(int device);
int& current_device();

// `name` must outlive the process.
Status launch(const char* name, const void* stream);
Status wait_for_stream(const void* stream);
Status wait_for_device();
Status wait_for_event();

// The next wait reports `cause`, and so does every use of a context after it.
void fail_in_kernel(Status cause);

// While set, this thread reads zeros from a device.
bool& reads_zeros();

// A capture keeps CUDA's rules. Nothing is computed until its graph is launched.
struct Capture {
  const void* stream = nullptr;
  bool is_broken = false;
  bool is_relaxed = false;
  size_t nodes = 0;
  unsigned long long id = 0;
  std::vector<std::function<void()>> work;

  bool includes(const void* other) const { return stream != nullptr && stream == other; }
  Status break_with(Status cause) {
    is_broken = true;
    return cause;
  }
};
// That of this thread.
Capture& capture();
// As cudaThreadExchangeStreamCaptureMode() has it.
bool& is_thread_relaxed();
// For a call that no graph can hold, such as an allocation or a wait. It breaks a strict capture.
Status unsafe_call();

// In the order of simulated_cuda_counts().
enum Counter : uint8_t { kLaunches, kWaits, kToDevice, kToHost, kAllocations, kCounters };
void count(Counter counter);
void count_launch(const char* name);

}  // namespace simulated
