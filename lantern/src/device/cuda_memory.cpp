#include "device/cuda_memory.h"

#include <ATen/core/jit_type.h>

#include <array>
#include <optional>

#include "base/error.h"
#include "device/cuda_allocator.h"

#ifdef LANTERN_LINKS_TORCH_CUDA
#include <torch/csrc/cuda/memory_snapshot.h>
#endif

namespace lantern {
namespace {

CudaAllocator& allocator() {
  CudaAllocator* found = find_cuda_allocator();
  if (!found) fail(LANTERN_ERROR_NOT_IMPLEMENTED, "this CUDA allocator keeps no cache");
  return *found;
}

// Named as in PyTorch's memory_stats(). The types are deduced, as they move between namespaces.
class Statistics {
 public:
  void add_number(const std::string& name, int64_t value) {
    items_.emplace_back(name);
    items_.emplace_back(value);
  }

  template <typename Counter>
  void add_counter(const std::string& name, const Counter& counter) {
    add_number(name + ".current", counter.current);
    add_number(name + ".peak", counter.peak);
    add_number(name + ".allocated", counter.allocated);
    add_number(name + ".freed", counter.freed);
  }

  template <typename Counter>
  void add_pools(const std::string& name, const std::array<Counter, 3>& pools) {
    add_counter(name + ".all", pools[0]);
    add_counter(name + ".small_pool", pools[1]);
    add_counter(name + ".large_pool", pools[2]);
  }

  c10::IValue items() const { return items_; }

 private:
  c10::impl::GenericList items_{c10::AnyType::get()};
};

}  // namespace

void empty_cuda_cache() { allocator().emptyCache(); }

void reset_cuda_peaks(c10::DeviceIndex index) { allocator().resetPeakStats(index); }

int64_t cuda_bytes_allocated(c10::DeviceIndex index) {
  return allocator().getDeviceStats(index).allocated_bytes[0].current;
}

int64_t cuda_bytes_reserved(c10::DeviceIndex index) {
  return allocator().getDeviceStats(index).reserved_bytes[0].current;
}

bool cuda_caches_segments(c10::DeviceIndex index) {
  return find_cuda_allocator() && allocator().getDeviceStats(index).allocation[0].current > 0;
}

int64_t cuda_failed_allocations(c10::DeviceIndex index) {
  return allocator().getDeviceStats(index).num_ooms;
}

int64_t cuda_bytes_releasable(c10::DeviceIndex index) {
  const auto bytes = allocator().getDeviceStats(index);
  return bytes.reserved_bytes[0].current - bytes.active_bytes[0].current -
         bytes.inactive_split_bytes[0].current;
}

c10::IValue cuda_memory_statistics(c10::DeviceIndex index) {
  const auto source = allocator().getDeviceStats(index);
  Statistics statistics;
  statistics.add_number("num_alloc_retries", source.num_alloc_retries);
  statistics.add_number("num_ooms", source.num_ooms);
  statistics.add_number("max_split_size", source.max_split_size);
  statistics.add_counter("oversize_allocations", source.oversize_allocations);
  statistics.add_counter("oversize_segments", source.oversize_segments);
  statistics.add_pools("allocation", source.allocation);
  statistics.add_pools("segment", source.segment);
  statistics.add_pools("active", source.active);
  statistics.add_pools("inactive_split", source.inactive_split);
  statistics.add_pools("allocated_bytes", source.allocated_bytes);
  statistics.add_pools("reserved_bytes", source.reserved_bytes);
  statistics.add_pools("active_bytes", source.active_bytes);
  statistics.add_pools("inactive_split_bytes", source.inactive_split_bytes);
  statistics.add_pools("requested_bytes", source.requested_bytes);
  return statistics.items();
}

#ifdef LANTERN_LINKS_TORCH_CUDA

std::string cuda_memory_snapshot() { return torch::cuda::_memory_snapshot_pickled(); }

void set_cuda_memory_history(const lantern_memory_history& history) {
  const auto optional = [](const char* text) {
    return text ? std::optional<std::string>(text) : std::nullopt;
  };
  torch::cuda::_record_memory_history(optional(history.enabled), optional(history.context),
                                      optional(history.stacks).value_or("all"),
                                      history.max_entries);
}

#else

std::string cuda_memory_snapshot() {
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "a memory snapshot needs a CUDA build of libtorch");
}

void set_cuda_memory_history(const lantern_memory_history& /*history*/) {
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "a memory history needs a CUDA build of libtorch");
}

#endif

}  // namespace lantern
