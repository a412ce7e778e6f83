// What only NVIDIA's libraries know. They are asked by symbol name, which needs no toolkit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lantern {

// 0 where the library is absent.
int64_t compiled_cuda_version();
int64_t compiled_cudnn_version();
int64_t loaded_cuda_version();
int64_t loaded_cudnn_version();

// libtorch must have counted the devices, which loads and starts the driver.
std::string gpu_name(int index);
std::vector<int64_t> gpu_capability(int index);
int64_t gpu_total_memory(int index);
int64_t current_gpu_free_memory();

// For a stream that is being captured as a graph. A restart discards what it holds, intact or not.
bool can_restart_capture();
bool is_capture_intact(void* stream);
void restart_capture(void* stream, int mode);

}  // namespace lantern
