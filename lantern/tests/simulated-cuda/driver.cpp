// The few functions of NVIDIA's driver and runtime that lantern looks up by name. 0 is success.

#include <algorithm>
#include <cstdio>

#include "simulated.h"

#pragma GCC visibility push(default)
extern "C" {

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::snprintf(name, size, "Simulated CUDA device");
  return 0;
}

// Only the compute capability, which is 8.6.
int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int kMajor = 75;
  constexpr int kMinor = 76;
  *value = attribute == kMajor ? 8 : 6;
  return attribute != kMajor && attribute != kMinor;
}

int cuDeviceTotalMem_v2(size_t* bytes, int /*device*/) {
  *bytes = simulated::capacity();
  return 0;
}

int cudaMemGetInfo(size_t* free, size_t* total) {
  const int64_t reserved = simulated::bytes_reserved(simulated::usable(c10::kCUDA).index());
  *total = simulated::capacity();
  *free = std::max<int64_t>(0, simulated::capacity() - reserved);
  return 0;
}
}
#pragma GCC visibility pop
