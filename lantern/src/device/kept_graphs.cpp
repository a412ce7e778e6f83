#include "device/kept_graphs.h"

#include <c10/core/DeviceGuard.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <optional>

#include "device/cuda_graph.h"
#include "device/cuda_memory.h"
#include "device/nvidia.h"

namespace lantern {
namespace {

struct Kept {
  int64_t id;
  c10::Device device;
  std::shared_ptr<void> owner;
  int64_t bytes;
  int64_t failed_allocations;  // until it was kept
};

// Any thread may allocate. Nothing calls the allocator under this lock.
std::mutex mutex;
// Never destroyed: the driver may be gone by then.
auto& kept = *new std::list<Kept>;

template <typename Test>
void drop_if(Test test) {
  std::list<Kept> dropped;
  const std::lock_guard<std::mutex> lock(mutex);
  for (auto next = kept.begin(); next != kept.end();) {
    const auto item = next++;
    if (test(*item)) dropped.splice(dropped.end(), kept, item);
  }
}

// What a device's graphs hold beside their pools. Nothing if it has none.
std::optional<int64_t> bytes_kept(c10::Device device) {
  const std::lock_guard<std::mutex> lock(mutex);
  std::optional<int64_t> bytes;
  for (const Kept& item : kept) {
    if (item.device == device) bytes = bytes.value_or(0) + item.bytes;
  }
  return bytes;
}

// The allocator counts a pool's idle blocks as releasable, which they are not.
int64_t bytes_available(c10::Device device) {
  const c10::DeviceGuard on_device(device);
  const int64_t cached = cuda_bytes_releasable(device.index()) - CudaGraph::bytes_reserved(device);
  return current_gpu_free_memory() + std::max<int64_t>(cached, 0);
}

}  // namespace

bool has_room_for_graph(c10::Device device, int64_t bytes) {
  const int64_t total = gpu_total_memory(device.index());
  const int64_t held = bytes_kept(device).value_or(0) + CudaGraph::bytes_reserved(device);
  return held + bytes <= total / 4 && bytes_available(device) - bytes >= total / 2;
}

std::shared_ptr<void> keep_graph(c10::Device device, std::shared_ptr<void> owner, int64_t bytes) {
  static int64_t last_id = 0;
  const int64_t failures = cuda_failed_allocations(device.index());
  const std::lock_guard<std::mutex> lock(mutex);
  kept.push_back({++last_id, device, std::move(owner), bytes, failures});
  return {nullptr,
          [id = last_id](void*) { drop_if([&](const Kept& item) { return item.id == id; }); }};
}

void drop_graphs() {
  drop_if([](const Kept&) { return true; });
}

void drop_graphs_if_short(c10::Device device) {
  if (!bytes_kept(device)) return;
  const bool is_short = bytes_available(device) < gpu_total_memory(device.index()) / 3;
  const int64_t failures = cuda_failed_allocations(device.index());
  drop_if([&](const Kept& item) {
    return item.device == device && (is_short || item.failed_allocations != failures);
  });
}

}  // namespace lantern
