// Capturing a stream as a graph, and launching it.

#include <atomic>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "runtime.h"

using namespace simulated;

struct CUgraph_st {
  size_t nodes;
  std::vector<std::function<void()>> work;
};

struct CUgraphExec_st : CUgraph_st {};

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode current = cudaStreamCaptureModeGlobal;
  std::swap(*mode, current);
  is_thread_relaxed() = current == cudaStreamCaptureModeRelaxed;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  static std::atomic<unsigned long long> last_id{0};
  if (const Status status = use_context()) return report(status);
  if (!stream) return report(kCaptureUnsupported);
  if (capture().stream) return report(kIllegalState);
  capture() = {stream, false, mode == cudaStreamCaptureModeRelaxed, 0, ++last_id, {}};
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  *graph = nullptr;
  if (!capture().includes(stream)) return report(kIllegalState);
  Capture ended = std::exchange(capture(), {});
  if (ended.is_broken) return report(kCaptureInvalidated);
  *graph = new CUgraph_st{ended.nodes, std::move(ended.work)};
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

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* /*nodes*/, size_t* count) {
  *count = graph->nodes;
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  delete graph;
  return report(graph ? use_context() : kInvalidValue);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long /*flags*/) {
  if (const Status status = unsafe_call()) return report(status);
  const char* fault = std::getenv("SIMULATED_CUDA_FAULT");
  if (fault && std::string_view(fault) == "error:graph" && graph->nodes > 0) {
    return report(kOutOfMemory);
  }
  *executable = new CUgraphExec_st{*graph};
  return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  if (const Status status = unsafe_call()) return report(status);
  delete executable;
  return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  if (capture().includes(stream)) return report(capture().break_with(kCaptureUnsupported));
  if (const Status status = launch("graph", stream)) return report(status);
  for (const auto& work : executable->work) work();
  return cudaSuccess;
}
