// The life of the driver and its contexts: settings, start, forks, exit, launches and waits.

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <string_view>

#include "../device.h"

namespace simulated {
namespace {

std::atomic<Status> driver_status{kSuccess};
std::atomic<Status> unseen_failure{kSuccess};
std::atomic<Status> context_status{kSuccess};
std::array<std::atomic<bool>, kMostDevices> contexts;

std::string_view setting(const char* name) {
  const char* text = std::getenv(name);
  return text ? text : "";
}

double number(const char* name, double otherwise) {
  const char* text = std::getenv(name);
  return text && *text ? std::strtod(text, nullptr) : otherwise;
}

Status wait(bool breaks_capture) {
  if (const Status status = use_context()) return status;
  if (breaks_capture) return capture().break_with(kCaptureUnsupported);
  if (const Status status = unsafe_call()) return status;
  count(kWaits);
  context_status = unseen_failure.load();
  return context_status;
}

}  // namespace

int device_count() {
  static const int devices = [] {
    if (setting("CUDA_VISIBLE_DEVICES") == "-1") return 0;
    const double wanted = number("SIMULATED_CUDA_DEVICES", kMostDevices);
    return std::clamp(static_cast<int>(wanted), 0, kMostDevices);
  }();
  return devices;
}

size_t capacity() { return static_cast<size_t>(number("SIMULATED_CUDA_MEMORY", 2.0 * (1 << 30))); }

bool spills() { return setting("SIMULATED_CUDA_SPILL") == "true"; }

bool computes_values() {
  static const bool computes = setting("SIMULATED_CUDA_VALUES") != "false";
  return computes;
}

Status start() {
  [[maybe_unused]] static const bool is_started = [] {
    if (device_count() == 0) driver_status = kNoDevice;
    pthread_atfork(nullptr, nullptr, [] { driver_status = kNotInitialized; });
    return std::atexit([] { driver_status = kUnloading; }) == 0;
  }();
  return driver_status;
}

Status use_context() {
  if (const Status status = start()) return status;
  contexts[current_device()].store(true, std::memory_order_relaxed);
  return context_status;
}

bool has_context(int device) { return contexts.at(device); }

int& current_device() {
  thread_local int device = 0;
  return device;
}

Status launch(const char* name, const void* stream) {
  if (const Status status = use_context()) return status;
  if (capture().includes(stream)) {
    if (capture().is_broken) return kCaptureInvalidated;
    ++capture().nodes;
  } else {
    count_launch(name);
  }
  return kSuccess;
}

Status wait_for_stream(const void* stream) { return wait(capture().includes(stream)); }

Status wait_for_device() { return wait(capture().stream != nullptr); }

Status wait_for_event() { return wait(false); }

void fail_in_kernel(Status cause) {
  Status none = kSuccess;
  unseen_failure.compare_exchange_strong(none, cause);
}

// For R's .C(). It gives the error that a kernel has met, and undoes it, which no GPU can.
extern "C" void simulated_cuda_take_failure(int* status) {
  context_status = kSuccess;
  *status = unseen_failure.exchange(kSuccess);
}

bool& reads_zeros() {
  thread_local bool is_set = false;
  return is_set;
}

Capture& capture() {
  // Never destroyed: libtorch's own destructors still call CUDA.
  thread_local auto* const state = new Capture;
  return *state;
}

bool& is_thread_relaxed() {
  thread_local bool is_set = false;
  return is_set;
}

Status unsafe_call() {
  const bool is_refused = capture().stream && !capture().is_relaxed && !is_thread_relaxed();
  return is_refused ? capture().break_with(kCaptureUnsupported) : use_context();
}

}  // namespace simulated
