#include "device/memory_pressure.h"

#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <c10/util/Registry.h>

#include <atomic>
#include <memory>

#include "device/cuda_graph.h"
#include "device/kept_graphs.h"

#ifdef LANTERN_LINKS_TORCH_CUDA
// From c10/cuda/CUDACachingAllocator.h, which needs the toolkit's headers.
namespace c10 {
class FreeMemoryCallback {
 public:
  virtual ~FreeMemoryCallback() = default;
  virtual bool Execute() = 0;
};
C10_DECLARE_REGISTRY(FreeCudaMemoryCallbacksRegistry, FreeMemoryCallback);
}  // namespace c10
#endif

namespace lantern {
namespace {

std::atomic<void (*)(lantern_device)> relief{nullptr};

#ifdef LANTERN_LINKS_TORCH_CUDA
class AskHost final : public c10::FreeMemoryCallback {
 public:
  // True makes the allocator look through its free blocks again.
  bool Execute() override {
    // What the host's finalizers do would become part of the graph.
    if (is_capturing_graph()) return false;
    const c10::Device device = c10::impl::getDeviceGuardImpl(c10::kCUDA)->getDevice();
    drop_graphs_if_short(device);
    if (const auto relieve = relief.load()) relieve({LANTERN_CUDA, device.index()});
    return true;
  }
};
#endif

}  // namespace

void watch_memory_pressure() {
#ifdef LANTERN_LINKS_TORCH_CUDA
  // Two copies of lantern may share one libtorch, and a key that is taken ends the process.
  const std::string key = c10::str("lantern ", &relief);
  c10::FreeCudaMemoryCallbacksRegistry()->Register(key, [] { return std::make_unique<AskHost>(); });
#endif
}

void memory_pressure_set(void (*relieve)(lantern_device device)) noexcept { relief = relieve; }

}  // namespace lantern
