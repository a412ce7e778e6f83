// libnvidia-ml.so.1, which lists GPUs without starting CUDA. A device's handle is its number
// from 1.

#include <cuda.h>

#include <cstdio>

#include "../device.h"

using namespace simulated;

namespace {

constexpr int kNotSupported = 3;

template <typename Target, typename Value>
int give(Target* target, Value value) {
  *target = value;
  return 0;
}

int give_text(char* target, unsigned size, const char* text) {
  std::snprintf(target, size, "%s", text);
  return 0;
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return 0; }

int nvmlShutdown() { return 0; }

int nvmlSystemGetDriverVersion(char* release, unsigned size) {
  return give_text(release, size, CUDA_VERSION < 13000 ? "575.57.08" : "595.45.04");
}

int nvmlSystemGetCudaDriverVersion_v2(int* version) { return give(version, CUDA_VERSION); }

int nvmlDeviceGetCount_v2(unsigned* count) { return give(count, device_count()); }

int nvmlDeviceGetHandleByIndex_v2(unsigned index, size_t* device) {
  return give(device, index + 1);
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* /*bus*/, size_t* device) {
  return give(device, 1);
}

int nvmlDeviceGetName(size_t /*device*/, char* name, unsigned size) {
  return give_text(name, size, kDeviceName);
}

int nvmlDeviceGetUUID(size_t device, char* uuid, unsigned size) {
  std::snprintf(uuid, size, "GPU-%zu", device);
  return 0;
}

int nvmlDeviceGetCudaComputeCapability(size_t /*device*/, int* major, int* minor) {
  *major = kCapabilityMajor;
  return give(minor, kCapabilityMinor);
}

int nvmlDeviceGetMemoryInfo(size_t /*device*/, unsigned long long* total_free_used) {
  total_free_used[0] = total_free_used[1] = capacity();
  return give(&total_free_used[2], 0);
}

int nvmlDeviceGetComputeRunningProcesses(size_t /*device*/, unsigned* count, void* /*processes*/) {
  return give(count, 0);
}

int nvmlDeviceGetNvLinkRemoteDeviceType() { return kNotSupported; }

int nvmlDeviceGetNvLinkRemotePciInfo_v2() { return kNotSupported; }

int nvmlDeviceGetGpuFabricInfoV() { return kNotSupported; }
}
