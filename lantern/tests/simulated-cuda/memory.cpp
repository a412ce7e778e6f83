// Device memory: it is limited and counted, and the host cannot read it through its pointers.

#include <c10/core/impl/alloc_cpu.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "cuda_allocator.h"
#include "simulated.h"

namespace simulated {
namespace {

using namespace c10::cuda;
using namespace c10::cuda::CUDACachingAllocator;
using c10::DeviceIndex;
using c10::CachingDeviceAllocator::DeviceStats;

// No process maps an address with this bit.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 52;
constexpr size_t kGranule = 512;

// What libtorch's interface demands, and nothing here calls.
struct UnusedParts : lantern::CudaAllocator {
  [[noreturn]] static void absent() { TORCH_CHECK(false, "the simulated device cannot do this"); }

  void* raw_alloc(size_t) override { absent(); }
  void* raw_alloc_with_stream(size_t, cudaStream_t) override { absent(); }
  void raw_delete(void*) override { absent(); }
  void init(int) override { absent(); }
  bool initialized() override { absent(); }
  double getMemoryFraction(DeviceIndex) override { absent(); }
  void setMemoryFraction(double, DeviceIndex) override { absent(); }
  void enable(bool) override { absent(); }
  bool isEnabled() const override { absent(); }
  void cacheInfo(DeviceIndex, size_t*) override { absent(); }
  void* getBaseAllocation(void*, size_t*) override { absent(); }
  void recordStream(const c10::DataPtr&, CUDAStream) override { absent(); }
  void resetAccumulatedStats(DeviceIndex) override { absent(); }
  SnapshotInfo snapshot() override { absent(); }
  void beginAllocateToPool(DeviceIndex, MempoolId_t, std::function<bool(cudaStream_t)>) override {
    absent();
  }
  void endAllocateToPool(DeviceIndex, MempoolId_t) override { absent(); }
  void releasePool(DeviceIndex, MempoolId_t) override { absent(); }
  ShareableHandle shareIpcHandle(void*) override { absent(); }
  std::shared_ptr<void> getIpcDevPtr(std::string) override { absent(); }
  void recordHistory(bool, CreateContextFn, size_t, RecordContext) override { absent(); }
  void attachOutOfMemoryObserver(OutOfMemoryObserver) override { absent(); }
  void attachAllocatorTraceTracker(AllocatorTraceTracker) override { absent(); }
  void enablePeerAccess(DeviceIndex, DeviceIndex) override { absent(); }
  cudaError_t memcpyAsync(void*, int, const void*, int, size_t, cudaStream_t, bool) override {
    absent();
  }
  std::shared_ptr<AllocatorState> getCheckpointState(DeviceIndex, MempoolId_t) override {
    absent();
  }
  CheckpointDelta setCheckpointPoolState(DeviceIndex, std::shared_ptr<AllocatorState>) override {
    absent();
  }
};

// Of the statistics, only the totals of allocations, allocated and reserved bytes and failures
// move.
class DeviceAllocator final : public UnusedParts {
 public:
  // Never destroyed: tensors may be freed while the process exits.
  static DeviceAllocator& instance() {
    static auto* const allocator = new DeviceAllocator;
    return *allocator;
  }

  std::string name() override { return "simulated"; }

  c10::DataPtr allocate(size_t size) override {
    const c10::Device device = usable(c10::kCUDA);
    if (size == 0) return {nullptr, device};
    const size_t bytes = (size + kGranule - 1) / kGranule * kGranule;
    charge(device.index(), bytes);
    auto* block = new Block{c10::alloc_cpu(size), bytes, device.index()};
    const uintptr_t address = reinterpret_cast<uintptr_t>(block->data) | kDeviceBit;
    return {reinterpret_cast<void*>(address), block, release, device};
  }

  void copy_data(void* target, const void* source, size_t bytes) const override {
    std::memcpy(host_address(target), host_address(source), bytes);
  }

  DeviceStats getDeviceStats(DeviceIndex device) override {
    const std::lock_guard lock(mutex_);
    return statistics_.at(device);
  }

  void resetPeakStats(DeviceIndex device) override {
    const std::lock_guard lock(mutex_);
    DeviceStats& counts = statistics_.at(device);
    for (auto* count : {&counts.allocation, &counts.allocated_bytes, &counts.reserved_bytes}) {
      count->front().reset_peak();
    }
  }

  void emptyCache() override {
    const std::lock_guard lock(mutex_);
    for (DeviceStats& counts : statistics_) {
      auto& reserved = counts.reserved_bytes.front();
      reserved.decrease(reserved.current - counts.allocated_bytes.front().current);
    }
  }

  void (*before_growth)(lantern_device) = nullptr;

 private:
  struct Block {
    void* data;
    size_t bytes;
    DeviceIndex device;
  };

  // Like libtorch's allocator, this keeps what was freed, and calls back before it takes more.
  void charge(DeviceIndex device, size_t bytes) {
    const std::lock_guard lock(mutex_);
    DeviceStats& counts = statistics_.at(device);
    auto& allocated = counts.allocated_bytes.front();
    auto& reserved = counts.reserved_bytes.front();
    const auto fits = [&](size_t limit) { return allocated.current + bytes <= limit; };
    if (!fits(std::min(reserved.current, capacity())) && before_growth) {
      before_growth({LANTERN_CUDA, device});
    }
    if (!fits(capacity())) {
      ++counts.num_ooms;
      C10_THROW_ERROR(OutOfMemoryError,
                      c10::str("CUDA out of memory. Tried to allocate ", bytes, " bytes. GPU ",
                               int{device}, " has a total capacity of ", capacity(), " bytes."));
    }
    counts.allocation.front().increase(1);
    allocated.increase(bytes);
    reserved.increase(std::max<int64_t>(0, allocated.current - reserved.current));
  }

  static void release(void* context) {
    const std::unique_ptr<Block> block(static_cast<Block*>(context));
    c10::free_cpu(block->data);
    const std::lock_guard lock(instance().mutex_);
    DeviceStats& counts = instance().statistics_.at(block->device);
    counts.allocation.front().decrease(1);
    counts.allocated_bytes.front().decrease(block->bytes);
  }

  std::recursive_mutex mutex_;
  std::array<DeviceStats, kMostDevices> statistics_;
};

}  // namespace

c10::Allocator* device_allocator() { return &DeviceAllocator::instance(); }

void* host_address(const void* data) {
  return reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(data) & ~kDeviceBit);
}

// Read every time, so that a test can change it as it goes.
int64_t capacity() {
  const char* text = std::getenv("SIMULATED_CUDA_MEMORY");
  return text && *text ? static_cast<int64_t>(std::strtod(text, nullptr)) : int64_t{2} << 30;
}

int64_t bytes_reserved(c10::DeviceIndex device) {
  return DeviceAllocator::instance().getDeviceStats(device).reserved_bytes.front().current;
}

void before_growth(void (*callback)(lantern_device)) noexcept {
  DeviceAllocator::instance().before_growth = callback;
}

}  // namespace simulated
