// What libtorch asks of a CUDA runtime: a device guard, hooks and random number generators.

#include <ATen/EmptyTensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "simulated.h"

namespace simulated {
namespace {

thread_local c10::DeviceIndex current = 0;

c10::Device cuda(c10::DeviceIndex index) { return {c10::kCUDA, index}; }

pid_t first_user() {
  static const pid_t process = getpid();
  return process;
}

// Kernels finish before they return, so streams and events have nothing to wait for.
struct Guard final : c10::impl::DeviceGuardImplInterface {
  c10::DeviceType type() const override { return c10::kCUDA; }
  c10::DeviceIndex deviceCount() const noexcept override { return device_count(); }
  c10::Device getDevice() const override { return cuda(current); }
  void setDevice(c10::Device device) const override { current = usable(device).index(); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { current = device.index(); }
  c10::Device exchangeDevice(c10::Device device) const override {
    return cuda(std::exchange(current, usable(device).index()));
  }

  c10::Stream getStream(c10::Device device) const noexcept override {
    return c10::Stream(c10::Stream::DEFAULT, device.has_index() ? device : cuda(current));
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return getStream(device); }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override { return stream; }
  bool queryStream(const c10::Stream&) const override { return true; }
  void synchronizeStream(const c10::Stream&) const override {}
  void synchronizeDevice(c10::DeviceIndex index) const override { usable(cuda(index)); }

  void record(void**, const c10::Stream&, c10::DeviceIndex, c10::EventFlag) const override {}
  void block(void*, const c10::Stream&) const override {}
  bool queryEvent(void*) const override { return true; }
  void synchronizeEvent(void*) const override {}
};

// As on a GPU, the state is a seed and an offset, and the draws are not the CPU's.
class Generator final : public c10::GeneratorImpl {
 public:
  explicit Generator(c10::DeviceIndex index)
      : GeneratorImpl(cuda(index), c10::DispatchKeySet(c10::DispatchKey::CUDA)) {}

  void set_current_seed(uint64_t seed) override { state_ = {seed, 0}; }
  uint64_t current_seed() const override { return state_.seed; }
  void set_offset(uint64_t offset) override { state_.offset = offset; }
  uint64_t get_offset() const override { return state_.offset; }

  uint64_t seed() override {
    set_current_seed(c10::detail::getNonDeterministicRandom());
    return state_.seed;
  }

  void set_state(const c10::TensorImpl& state) override {
    at::detail::check_rng_state(state);
    TORCH_CHECK(state.numel() == sizeof(State), "RNG state is wrong size");
    std::memcpy(&state_, state.data(), sizeof(State));
  }

  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    const at::TensorBase state = at::detail::empty_cpu({sizeof(State)}, c10::kByte);
    std::memcpy(state.mutable_data_ptr(), &state_, sizeof(State));
    return state.getIntrusivePtr();
  }

 private:
  struct State {
    uint64_t seed;
    uint64_t offset;
  };

  Generator* clone_impl() const override {
    auto* copy = new Generator(device().index());
    copy->state_ = state_;
    return copy;
  }

  State state_{c10::default_rng_seed_val, 0};
};

const at::Generator& default_generator(c10::DeviceIndex index) {
  static const auto* const generators = new std::array<at::Generator, kMostDevices>{
      at::make_generator<Generator>(0), at::make_generator<Generator>(1)};
  return generators->at(index < 0 ? current : index);
}

C10_REGISTER_GUARD_IMPL(CUDA, Guard);

}  // namespace

c10::DeviceIndex device_count() {
  static const int count = [] {
    first_user();
    const char* text = std::getenv("SIMULATED_CUDA_DEVICES");
    return text && *text
               ? static_cast<int>(std::clamp<long>(std::strtol(text, nullptr, 10), 0, kMostDevices))
               : kMostDevices;
  }();
  return static_cast<c10::DeviceIndex>(count);
}

c10::Device usable(c10::Device device) {
  TORCH_CHECK(device_count() > 0, "No CUDA GPUs are available");
  TORCH_CHECK(device.index() < device_count(), "CUDA error: invalid device ordinal");
  // A driver does not survive a fork.
  TORCH_CHECK(getpid() == first_user(), "CUDA error: initialization error");
  return device.has_index() ? device : cuda(current);
}

uint64_t next_seed(c10::Device device, const at::Generator* generator) {
  at::Generator source = generator ? *generator : default_generator(device.index());
  TORCH_CHECK(source.device().is_cuda(), "Expected a 'cuda' device type for generator but found '",
              source.device().type(), "'");
  source.set_offset(source.get_offset() + 4);
  // The CPU's engine keeps 32 bits of a seed, and the high ones of this product are the best mixed.
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return (source.current_seed() * kGoldenRatio + source.get_offset()) * kGoldenRatio >> 32;
}

}  // namespace simulated

namespace at {

// The registry finds the hooks by this name.
struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs) {}

  void init() const override { simulated::usable(kCUDA); }
  bool hasCUDA() const override { return simulated::device_count() > 0; }
  bool hasPrimaryContext(DeviceIndex) const override { return true; }
  std::string showConfig() const override { return "  - Simulated CUDA\n"; }

  DeviceIndex deviceCount() const override { return simulated::device_count(); }
  int getNumGPUs() const override { return simulated::device_count(); }
  DeviceIndex current_device() const override { return simulated::current; }
  DeviceIndex getCurrentDevice() const override { return simulated::current; }
  void deviceSynchronize(DeviceIndex index) const override { simulated::usable({kCUDA, index}); }

  const Generator& getDefaultGenerator(DeviceIndex index) const override {
    return simulated::default_generator(index);
  }

  Allocator* getCUDADeviceAllocator() const override { return simulated::device_allocator(); }
  Allocator* getPinnedMemoryAllocator() const override { return simulated::pinned_allocator(); }
  bool isPinnedPtr(const void* data) const override { return simulated::is_pinned(data); }
};

REGISTER_CUDA_HOOKS(CUDAHooks)

}  // namespace at
