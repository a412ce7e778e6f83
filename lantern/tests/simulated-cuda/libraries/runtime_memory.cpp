// Device and pinned memory, and copies between them.

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>

#include "runtime.h"

using namespace simulated;

namespace {

constexpr int kPinned = -1;

struct Block {
  size_t size;
  int device;
};

std::mutex mutex;
// Never destroyed: libtorch's own destructors still call CUDA.
auto& blocks = *new std::map<const char*, Block>;
std::array<size_t, kMostDevices> bytes_used;

// The block that holds all of these bytes.
std::optional<Block> block_of(const void* address, size_t size) {
  const std::lock_guard<std::mutex> lock(mutex);
  const auto* first = static_cast<const char*>(address);
  const auto after = blocks.upper_bound(first);
  if (after == blocks.begin()) return std::nullopt;
  const auto& [start, block] = *std::prev(after);
  return first + size <= start + block.size ? std::optional(block) : std::nullopt;
}

size_t bytes_free() { return capacity() - std::min(capacity(), bytes_used[current_device()]); }

// libtorch's allocator breaks ties by address. These always rise, so that its choices repeat.
void* map_next(size_t size) {
  constexpr uintptr_t kAlignment = 2 << 20;
  static uintptr_t next = uintptr_t{1} << 44;
  void* bytes = mmap(reinterpret_cast<void*>(next), size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == MAP_FAILED) return nullptr;
  next += (size / kAlignment + 2) * kAlignment;
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(bytes) | kDeviceBit);
}

bool is_valid_copy(const void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  const int direction = is_on_device(to) + 2 * is_on_device(from);
  return (kind == cudaMemcpyDefault || kind == direction) &&
         (!is_on_device(to) || block_of(to, size)) && (!is_on_device(from) || block_of(from, size));
}

// With no values, a flag reads as true and an int64 as 1, which pass checks of a range. Four bytes
// read as 0: they are a count of elements, or the scaler's sign of an overflow. So do longer runs.
void make_up_value(void* to, size_t size) {
  std::memset(to, 0, size);
  if (size > sizeof(int64_t)) return;
  *static_cast<char*>(to) = size == sizeof(int32_t) ? 0 : 1;
}

void read_device(void* to, const void* from, size_t size) {
  if (!computes_values()) {
    make_up_value(to, size);
  } else if (reads_zeros()) {
    std::memset(to, 0, size);
  } else {
    std::memcpy(to, host_address(from), size);
  }
}

// Now, or at each launch of the graph that is being captured.
template <typename Work>
void compute(cudaStream_t stream, Work work) {
  if (!computes_values()) return;
  if (capture().includes(stream)) {
    capture().work.emplace_back(work);
  } else {
    work();
  }
}

}  // namespace

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const std::lock_guard<std::mutex> lock(mutex);
  *free = bytes_free();
  *total = capacity();
  return report(use_context());
}

cudaError_t cudaMalloc(void** address, size_t size) {
  if (const Status status = unsafe_call()) return report(status);
  count(kAllocations);
  *address = nullptr;
  if (size == 0) return cudaSuccess;
  const std::lock_guard<std::mutex> lock(mutex);
  if (size <= bytes_free() || spills()) *address = map_next(size);
  if (!*address) return report(kOutOfMemory);
  blocks[static_cast<char*>(*address)] = {size, current_device()};
  bytes_used[current_device()] += size;
  return cudaSuccess;
}

cudaError_t cudaFree(void* address) {
  if (!address) return report(use_context());
  if (const Status status = wait_for_device()) return report(status);
  const std::lock_guard<std::mutex> lock(mutex);
  const auto found = blocks.find(static_cast<char*>(address));
  if (!is_on_device(address) || found == blocks.end()) return report(kInvalidValue);
  munmap(host_address(address), found->second.size);
  bytes_used[found->second.device] -= found->second.size;
  blocks.erase(found);
  return cudaSuccess;
}

cudaError_t cudaHostRegister(void* address, size_t size, unsigned /*flags*/) {
  if (const Status status = unsafe_call()) return report(status);
  const std::lock_guard<std::mutex> lock(mutex);
  blocks[static_cast<char*>(address)] = {size, kPinned};
  return cudaSuccess;
}

cudaError_t cudaHostUnregister(void* address) {
  if (const Status status = unsafe_call()) return report(status);
  const std::lock_guard<std::mutex> lock(mutex);
  return report(blocks.erase(static_cast<char*>(address)) ? kSuccess : kInvalidValue);
}

cudaError_t cudaHostAlloc(void** address, size_t size, unsigned flags) {
  if (const Status status = unsafe_call()) return report(status);
  if (posix_memalign(address, 4096, size) != 0) return report(kOutOfMemory);
  return cudaHostRegister(*address, size, flags);
}

cudaError_t cudaFreeHost(void* address) {
  const cudaError_t error = cudaHostUnregister(address);
  if (error == cudaSuccess) std::free(address);
  return error;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  *attributes = {};
  if (const std::optional<Block> block = block_of(address, 1)) {
    attributes->type = block->device == kPinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    attributes->device = std::max(block->device, 0);
    attributes->devicePointer = const_cast<void*>(address);
  }
  return report(use_context());
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (const Status status = use_context()) return report(status);
  if (size == 0) return cudaSuccess;
  if (!is_valid_copy(to, from, size, kind)) return report(kInvalidValue);
  if (capture().includes(stream)) {
    compute(stream, [=] { std::memmove(host_address(to), host_address(from), size); });
    return report(launch("memcpy", stream));
  }
  if (is_on_device(from) && !is_on_device(to)) {
    count(kToHost);
    read_device(to, from, size);
    return cudaSuccess;
  }
  if (is_on_device(to) && !is_on_device(from)) count(kToDevice);
  if (computes_values()) std::memmove(host_address(to), host_address(from), size);
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int /*to_device*/, const void* from, int /*from_device*/,
                                size_t size, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  const cudaError_t error = cudaMemcpyAsync(to, from, size, kind, nullptr);
  return error == cudaSuccess ? report(wait_for_device()) : error;
}

cudaError_t cudaMemsetAsync(void* address, int byte, size_t size, cudaStream_t stream) {
  if (size > 0 && !block_of(address, size)) return report(kInvalidValue);
  if (size > 0) compute(stream, [=] { std::memset(host_address(address), byte, size); });
  return report(launch("memset", stream));
}

cudaError_t cudaMemset(void* address, int byte, size_t size) {
  return cudaMemsetAsync(address, byte, size, nullptr);
}
