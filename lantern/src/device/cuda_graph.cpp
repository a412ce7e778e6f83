#include "device/cuda_graph.h"

#include <c10/core/InferenceMode.h>
#include <c10/core/StreamGuard.h>
#include <c10/util/ScopeExit.h>

#include <array>
#include <atomic>

#include "base/fork.h"
#include "device/cuda_memory.h"
#include "device/libtorch_graph.h"
#include "device/nvidia.h"

namespace lantern {
namespace {

std::atomic<bool> is_capturing{false};
std::array<std::atomic<int64_t>, INT8_MAX> pool_bytes;

const c10::impl::DeviceGuardImplInterface& cuda() {
  return *c10::impl::getDeviceGuardImpl(c10::kCUDA);
}

}  // namespace

struct CudaGraph::Memory {
  explicit Memory(c10::Device device) : device(device) {}
  Memory(const Memory&) = delete;
  ~Memory() { pool_bytes[device.index()] -= bytes; }

  c10::Device device;
  at::cuda::CUDAGraph::PoolId id{0, 0};  // asks for a new pool
  int64_t bytes = 0;
};

bool is_on_default_stream(c10::Device device) {
  return cuda().getStream(device) == cuda().getDefaultStream(device);
}

bool is_capturing_graph() { return is_capturing; }

int64_t CudaGraph::bytes_reserved(c10::Device device) { return pool_bytes[device.index()]; }

CudaGraph::~CudaGraph() {
  // A fork cannot reach the driver.
  if (fork_state.is_fork) new auto(std::move(graph_));  // NOLINT: never freed
}

#ifdef LANTERN_LINKS_TORCH_CUDA

namespace {

// Other threads, such as NCCL's, may go on using the device.
constexpr int kThreadLocalMode = 1;

struct NoWarnings : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

bool succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

bool begin(at::cuda::CUDAGraph& graph, at::cuda::CUDAGraph::PoolId pool) {
  // The generator's state on the device is made here, and written at each launch.
  const c10::InferenceMode writable(false);
  return succeeds(
      [&] { graph.capture_begin(pool, static_cast<cudaStreamCaptureMode>(kThreadLocalMode)); });
}

bool end(at::cuda::CUDAGraph& graph) {
  return succeeds([&] { graph.capture_end(); });
}

// libtorch puts back its allocator and its generator only when a capture ends well. So it is given
// an empty one to end.
void abandon(at::cuda::CUDAGraph& graph, void* stream) {
  restart_capture(stream, kThreadLocalMode);
  if (end(graph)) return;
  // The first had ended, and could not be made ready to launch. Only the generator is left.
  at::cuda::CUDAGraph empty;
  if (begin(empty, {0, 0})) end(empty);
}

}  // namespace

// Under libtorch's other allocators, an address is lost to a graph once it is freed.
bool offers_graphs(c10::Device device) {
  return device.is_cuda() && can_restart_capture() && cuda_caches_segments(device.index());
}

std::unique_ptr<CudaGraph> CudaGraph::capture(c10::Device device, Pool pool,
                                              const std::function<void()>& work) {
  static std::array<std::weak_ptr<Memory>, INT8_MAX> shared;
  std::unique_ptr<CudaGraph> made(new CudaGraph);
  if (pool == Pool::kShared) made->memory_ = shared[device.index()].lock();
  if (!made->memory_) made->memory_ = std::make_shared<Memory>(device);
  if (pool == Pool::kShared) shared[device.index()] = made->memory_;

  // libtorch writes the generator's state from the side stream, where launches must not read it.
  cuda().synchronizeDevice(device.index());
  // A pool cannot take over cached blocks, and a capture cannot free them.
  at::cuda::clearCublasWorkspaces();
  empty_cuda_cache();
  const int64_t before = cuda_bytes_reserved(device.index());
  const bool is_recorded = made->record(device, work);
  const int64_t growth = cuda_bytes_reserved(device.index()) - before;
  made->memory_->bytes += growth;
  pool_bytes[device.index()] += growth;
  cuda().synchronizeDevice(device.index());
  return is_recorded ? std::move(made) : nullptr;
}

bool CudaGraph::record(c10::Device device, const std::function<void()>& work) {
  // One for each device, as a pool's blocks serve only the stream that first used them.
  static std::array<std::optional<c10::Stream>, INT8_MAX> side_streams;
  std::optional<c10::Stream>& side = side_streams[device.index()];
  if (!side) side = cuda().getStreamFromGlobalPool(device);
  const c10::StreamGuard on_side_stream(*side);
  // The work gave its warnings when it ran, and an empty capture's is of no concern.
  NoWarnings silence;
  const c10::WarningUtils::WarningHandlerGuard quietly(&silence);
  is_capturing = true;
  const auto over = c10::make_scope_exit([] { is_capturing = false; });

  graph_ = std::make_shared<at::cuda::CUDAGraph>();
  if (!begin(*graph_, memory_->id)) return false;
  void* stream = c10::cuda::CUDAStream{*side}.stream();
  const bool is_whole = succeeds(work) && is_capture_intact(stream) && end(*graph_);
  if (!is_whole) abandon(*graph_, stream);
  // Each graph thus has cuBLAS's workspace in its pool, and none depends on another's.
  at::cuda::clearCublasWorkspaces();
  if (is_whole) memory_->id = graph_->pool();
  return is_whole;
}

void CudaGraph::launch() { graph_->replay(); }

#else

bool offers_graphs(c10::Device /*device*/) { return false; }

std::unique_ptr<CudaGraph> CudaGraph::capture(c10::Device /*device*/, Pool /*pool*/,
                                              const std::function<void()>& /*work*/) {
  return nullptr;
}

void CudaGraph::launch() {}

#endif

}  // namespace lantern
