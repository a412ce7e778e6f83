// Streams, events and graphs. Work is finished as soon as it is queued, so they are only names.

#include <atomic>
#include <utility>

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

}  // namespace

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return report(wait_for_stream(stream)); }

cudaError_t cudaDeviceSynchronize() { return report(wait_for_device()); }

cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { return report(wait_for_event()); }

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

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  if (!stream || capture().stream) return report(kCaptureUnsupported);
  capture() = {stream, false, 0, capture().id + 1};
  return report(use_context());
}

// A graph's handle is one more than the number of its nodes.
cudaError_t cudaStreamEndCapture(cudaStream_t /*stream*/, cudaGraph_t* graph) {
  capture().stream = nullptr;
  *graph = capture().is_broken ? nullptr : reinterpret_cast<cudaGraph_t>(capture().nodes + 1);
  return report(capture().is_broken ? kCaptureInvalidated : kSuccess);
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, size_t* count) {
  *count = reinterpret_cast<size_t>(graph) - 1;
  return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = !capture().includes(stream) ? cudaStreamCaptureStatusNone
            : capture().is_broken       ? cudaStreamCaptureStatusInvalidated
                                        : cudaStreamCaptureStatusActive;
  return report(use_context());
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                     unsigned long long* id, cudaGraph_t*, const cudaGraphNode_t**,
#if CUDART_VERSION >= 13000
                                     const cudaGraphEdgeData**,
#endif
                                     size_t*) {
  if (id) *id = capture().id;
  return cudaStreamIsCapturing(stream, status);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t /*graph*/,
                                          unsigned long long /*flags*/) {
  return make_handle(executable);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t /*executable*/, cudaStream_t stream) {
  return report(launch("graph", stream));
}
