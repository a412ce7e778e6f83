// Streams and events. Work is finished as soon as it is queued, so they are only names.

#include <atomic>
#include <set>

#include "runtime.h"

using namespace simulated;

namespace {

// Above the small numbers that stand for CUDA's default streams.
std::atomic<uintptr_t> last_handle{0x1000};

template <typename Handle>
cudaError_t make_handle(Handle* handle) {
  *handle = reinterpret_cast<Handle>(++last_handle);
  return report(use_context());
}

// Those that were last recorded in a capture, which the host cannot ask about.
std::set<cudaEvent_t>& captured_events() {
  thread_local auto* const events = new std::set<cudaEvent_t>;
  return *events;
}

Status ask_about(cudaEvent_t event) {
  return captured_events().count(event) ? capture().break_with(kCapturedEvent) : unsafe_call();
}

}  // namespace

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return report(wait_for_stream(stream)); }

cudaError_t cudaDeviceSynchronize() { return report(wait_for_device()); }

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return report(capture().includes(stream) ? capture().break_with(kCaptureUnsupported)
                                           : unsafe_call());
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  captured_events().erase(event);
  if (capture().includes(stream)) captured_events().insert(event);
  return report(use_context());
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return report(ask_about(event)); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Status status = ask_about(event);
  return report(status ? status : wait_for_event());
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned, int) {
  return make_handle(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) { return make_handle(event); }

cudaError_t cudaEventCreate(cudaEvent_t* event) { return make_handle(event); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t, cudaEvent_t) {
  *milliseconds = 0.001F;
  return report(use_context());
}
