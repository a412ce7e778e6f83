// Page-locked memory: the host's own, with a note of where it lies.

#include <c10/core/impl/alloc_cpu.h>

#include <map>
#include <mutex>

#include "simulated.h"

namespace simulated {
namespace {

struct PinnedAllocator final : c10::Allocator {
  c10::DataPtr allocate(size_t size) override {
    usable(c10::kCUDA);
    if (size == 0) return {nullptr, c10::kCPU};
    void* data = c10::alloc_cpu(size);
    const std::lock_guard lock(mutex);
    sizes[static_cast<char*>(data)] = size;
    return {data, data, release, c10::kCPU};
  }

  void copy_data(void* target, const void* source, size_t bytes) const override {
    default_copy_data(target, source, bytes);
  }

  static void release(void* data) {
    const std::lock_guard lock(instance().mutex);
    instance().sizes.erase(static_cast<char*>(data));
    c10::free_cpu(data);
  }

  // Never destroyed: tensors may be freed while the process exits.
  static PinnedAllocator& instance() {
    static auto* const allocator = new PinnedAllocator;
    return *allocator;
  }

  std::mutex mutex;
  std::map<const char*, size_t> sizes;
};

}  // namespace

c10::Allocator* pinned_allocator() { return &PinnedAllocator::instance(); }

bool is_pinned(const void* data) {
  PinnedAllocator& allocator = PinnedAllocator::instance();
  const auto* address = static_cast<const char*>(data);
  const std::lock_guard lock(allocator.mutex);
  auto block = allocator.sizes.upper_bound(address);
  if (block == allocator.sizes.begin()) return false;
  --block;
  return address < block->first + block->second;
}

}  // namespace simulated
