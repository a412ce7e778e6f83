// The class of libtorch's CUDA allocator. Only its virtual functions are called, so nothing of
// CUDA is linked. Before 2.9 its header names CUDA's types, which no-toolkit/ declares.
#pragma once

#include <torch/version.h>

#if TORCH_VERSION_MAJOR == 2 && TORCH_VERSION_MINOR < 9
#define C10_CUDA_NO_CMAKE_CONFIGURE_FILE
#include <c10/cuda/CUDACachingAllocator.h>
namespace lantern {
using CudaAllocator = c10::cuda::CUDACachingAllocator::CUDAAllocator;
}
#else
#include <c10/core/CachingDeviceAllocator.h>
namespace lantern {
using CudaAllocator = c10::DeviceAllocator;
}
#endif
