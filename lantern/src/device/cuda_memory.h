// libtorch's caching allocator for CUDA, which must have been started.
#pragma once

#include <ATen/core/ivalue.h>
#include <lantern.h>

#include <string>

namespace lantern {

void empty_cuda_cache();
void reset_cuda_peaks(c10::DeviceIndex index);
int64_t cuda_bytes_allocated(c10::DeviceIndex index);
int64_t cuda_bytes_reserved(c10::DeviceIndex index);
// False under the allocators that PYTORCH_CUDA_ALLOC_CONF and the like can put in its place.
bool cuda_caches_segments(c10::DeviceIndex index);
// How many allocations have failed for good.
int64_t cuda_failed_allocations(c10::DeviceIndex index);
// Of the segments that no tensor uses.
int64_t cuda_bytes_releasable(c10::DeviceIndex index);
c10::IValue cuda_memory_statistics(c10::DeviceIndex index);
std::string cuda_memory_snapshot();
void set_cuda_memory_history(const lantern_memory_history& history);

}  // namespace lantern
