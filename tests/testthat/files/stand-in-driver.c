/* Stands in for NVIDIA's libcuda and NVML. It computes nothing; variables say what it answers. */
#include <stdio.h>
#include <stdlib.h>

static const char* text(const char* name, const char* otherwise) {
  const char* value = getenv(name);
  return value ? value : otherwise;
}

static int number(const char* name, const char* otherwise) {
  return (int)strtol(text(name, otherwise), NULL, 10);
}

static int gpu_count(void) { return number("STAND_IN_GPUS", "2"); }

static int capability(void) { return number("STAND_IN_CAPABILITY", "86"); }

static int copy(char* target, size_t size, const char* name, const char* otherwise) {
  snprintf(target, size, "%s", text(name, otherwise));
  return 0;
}

static const unsigned long long memory = 12ULL << 30;

int cuDriverGetVersion(int* version) {
  *version = number("STAND_IN_CUDA", "12040");
  return number("STAND_IN_VERSION_STATUS", "0");
}

/* A negative status ends the process, as a broken driver can. */
int cuInit(unsigned flags) {
  const int status = number("STAND_IN_INIT_STATUS", "0");
  if (status < 0 || flags != 0) abort();
  return status;
}

int cuGetErrorName(int status, const char** name) {
  *name = status == 803 ? "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH" : NULL;
  return *name == NULL;
}

int cuDeviceGetCount(int* count) {
  *count = gpu_count();
  return 0;
}

int cuDeviceGet(int* device, int index) {
  *device = index;
  return 0;
}

int cuDeviceGetName(char* name, int size, int device) {
  return copy(name, size, "STAND_IN_NAME", "Stand-in GPU");
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  if (attribute != 75 && attribute != 76) return 1;
  *value = attribute == 75 ? capability() / 10 : capability() % 10;
  return 0;
}

int cuDeviceTotalMem_v2(size_t* bytes, int device) {
  *bytes = memory;
  return 0;
}

int nvmlInit_v2(void) { return number("STAND_IN_NVML_STATUS", "0"); }

int nvmlShutdown(void) { return 0; }

int nvmlSystemGetDriverVersion(char* release, unsigned size) {
  return copy(release, size, "STAND_IN_RELEASE", "550.54.15");
}

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = gpu_count();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void** device) {
  *device = (void*)&memory;
  return 0;
}

int nvmlDeviceGetName(void* device, char* name, unsigned size) {
  return copy(name, size, "STAND_IN_NAME", "Stand-in GPU");
}

int nvmlDeviceGetUUID(void* device, char* uuid, unsigned size) {
  return copy(uuid, size, "STAND_IN_UUID", "GPU-1");
}

int nvmlDeviceGetCudaComputeCapability(void* device, int* major, int* minor) {
  *major = capability() / 10;
  *minor = capability() % 10;
  return 0;
}

int nvmlDeviceGetMemoryInfo(void* device, unsigned long long* total_free_used) {
  total_free_used[0] = total_free_used[1] = memory;
  total_free_used[2] = 0;
  return 0;
}
