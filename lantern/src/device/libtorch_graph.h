// The parts of ATen/cuda/CUDAGraph.h that lantern calls. That header needs the CUDA toolkit, and
// its class has other members in each release. libtorch defines every function here.
#pragma once

#include <c10/core/Stream.h>

#include <array>
#include <cstddef>
#include <utility>

// NOLINTBEGIN: the names are NVIDIA's and libtorch's.
struct CUstream_st;
enum cudaStreamCaptureMode : int;

namespace c10::cuda {
class CUDAStream {
 public:
  C10_IMPORT CUstream_st* stream() const;
  Stream stream_;
};
}  // namespace c10::cuda

namespace at::cuda {

struct CUDAGraph {
  using PoolId = std::pair<unsigned long long, unsigned long long>;

#ifdef LANTERN_GRAPH_CAN_BE_KEPT
  C10_IMPORT explicit CUDAGraph(bool keep_graph = false);
#else
  C10_IMPORT CUDAGraph();
#endif
  C10_IMPORT ~CUDAGraph();
  CUDAGraph(const CUDAGraph&) = delete;

  C10_IMPORT void capture_begin(PoolId pool, cudaStreamCaptureMode mode);
  C10_IMPORT void capture_end();
  C10_IMPORT void replay();
  C10_IMPORT PoolId pool();

  // Those of 2.14 take about 500 bytes.
  alignas(std::max_align_t) std::array<std::byte, 4096> members_;
};

C10_IMPORT void clearCublasWorkspaces();

}  // namespace at::cuda
// NOLINTEND
