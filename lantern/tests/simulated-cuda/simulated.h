// A stand-in for CUDA over a libtorch that has none, for tests only. See docs/development.md.
#pragma once

#include <c10/core/Allocator.h>
#include <c10/core/Device.h>
#include <lantern.h>

#include <cstdint>
#include <string>
#include <vector>

namespace at {
struct Generator;
}
namespace c10 {
struct IValue;
}

namespace simulated {

constexpr c10::DeviceIndex kMostDevices = 2;

// ---- device.cpp ----

c10::DeviceIndex device_count();
// Gives -1 the current device's index, and fails where a GPU's driver would.
c10::Device usable(c10::Device device);
// Advances `generator`, or the device's own if that is null, and gives a seed for one operator.
uint64_t next_seed(c10::Device device, const at::Generator* generator);

// ---- memory.cpp ----

c10::Allocator* device_allocator();
// Where the bytes behind a device pointer really are.
void* host_address(const void* data);
int64_t capacity();
int64_t bytes_reserved(c10::DeviceIndex device);
void before_growth(void (*callback)(lantern_device)) noexcept;

// ---- pinned.cpp ----

c10::Allocator* pinned_allocator();
bool is_pinned(const void* data);

// ---- faults.cpp ----

void fail_if_asked(const std::string& operator_name);

// ---- cuda_only.cpp ----

// Replaces the arguments, which are on the host by now, with the results.
using HostKernel = void (*)(std::vector<c10::IValue>& stack);

// For an operator that the CPU lacks or runs differently, else null.
HostKernel cuda_only_kernel(const std::string& operator_name);

// ---- dispatch.cpp ----

void register_kernels();

}  // namespace simulated
