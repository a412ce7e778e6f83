// Device memory, which the host cannot read through its pointers, and pinned memory.

#include <c10/core/impl/alloc_cpu.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include "simulated.h"

namespace simulated {
namespace {

// No process maps an address with this bit.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 52;
constexpr size_t kGranule = 512;

struct Block {
  void* data;
  int64_t bytes;
  c10::DeviceIndex device;
};

struct Books {
  std::recursive_mutex mutex;
  std::array<Usage, kMostDevices> usage;
  std::map<const char*, size_t> pinned;
  void (*before_growth)(c10::Device) = nullptr;
};

// Never destroyed: tensors may be freed while the process exits.
Books& books() {
  static auto* const instance = new Books;
  return *instance;
}

// Like libtorch's allocator, this keeps what was freed, and calls back before it takes more.
void charge(c10::Device device, int64_t bytes) {
  const std::lock_guard lock(books().mutex);
  Usage& usage = books().usage.at(device.index());
  const auto fits = [&](int64_t limit) { return bytes <= limit - usage.allocated; };
  if (!fits(std::min(usage.reserved, capacity())) && books().before_growth) {
    books().before_growth(device);
  }
  if (!fits(capacity())) {
    ++usage.failures;
    C10_THROW_ERROR(OutOfMemoryError,
                    c10::str("CUDA out of memory. Tried to allocate ", bytes, " bytes. GPU ",
                             int{device.index()}, " has a total capacity of ", capacity(),
                             " bytes of which ", capacity() - usage.allocated, " bytes is free."));
  }
  usage.allocated += bytes;
  usage.reserved = std::max(usage.reserved, usage.allocated);
  usage.peak_allocated = std::max(usage.peak_allocated, usage.allocated);
  usage.peak_reserved = std::max(usage.peak_reserved, usage.reserved);
}

struct DeviceAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    const c10::Device device = usable(c10::kCUDA);
    if (size == 0) return {nullptr, device};
    const auto bytes = static_cast<int64_t>((size + kGranule - 1) / kGranule * kGranule);
    charge(device, bytes);
    auto* block = new Block{c10::alloc_cpu(size), bytes, device.index()};
    const uintptr_t address = reinterpret_cast<uintptr_t>(block->data) | kDeviceBit;
    return {reinterpret_cast<void*>(address), block, release, device};
  }

  void copy_data(void* target, const void* source, size_t bytes) const override {
    std::memcpy(host_address(target), host_address(source), bytes);
  }

  static void release(void* context) {
    const std::unique_ptr<Block> block(static_cast<Block*>(context));
    c10::free_cpu(block->data);
    const std::lock_guard lock(books().mutex);
    books().usage.at(block->device).allocated -= block->bytes;
  }
};

struct PinnedAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    usable(c10::kCUDA);
    if (size == 0) return {nullptr, c10::kCPU};
    void* data = c10::alloc_cpu(size);
    const std::lock_guard lock(books().mutex);
    books().pinned[static_cast<char*>(data)] = size;
    return {data, data, release, c10::kCPU};
  }

  void copy_data(void* target, const void* source, size_t bytes) const override {
    default_copy_data(target, source, bytes);
  }

  static void release(void* data) {
    const std::lock_guard lock(books().mutex);
    books().pinned.erase(static_cast<char*>(data));
    c10::free_cpu(data);
  }
};

}  // namespace

c10::Allocator* device_allocator() {
  static auto* const allocator = new DeviceAllocator;
  return allocator;
}

c10::Allocator* pinned_allocator() {
  static auto* const allocator = new PinnedAllocator;
  return allocator;
}

bool is_pinned(const void* data) {
  const auto* address = static_cast<const char*>(data);
  const std::lock_guard lock(books().mutex);
  auto block = books().pinned.upper_bound(address);
  if (block == books().pinned.begin()) return false;
  --block;
  return address < block->first + block->second;
}

void* host_address(const void* data) {
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data) & ~kDeviceBit);
}

// Read every time, so that a test can change it as it goes.
int64_t capacity() {
  const char* text = std::getenv("SIMULATED_CUDA_MEMORY");
  return text && *text ? static_cast<int64_t>(std::atof(text)) : int64_t{2} << 30;
}

Usage usage_of(c10::DeviceIndex device) {
  const std::lock_guard lock(books().mutex);
  return books().usage.at(device);
}

void empty_cache() {
  const std::lock_guard lock(books().mutex);
  for (Usage& usage : books().usage) usage.reserved = usage.allocated;
}

void before_growth(void (*callback)(c10::Device)) { books().before_growth = callback; }

}  // namespace simulated
