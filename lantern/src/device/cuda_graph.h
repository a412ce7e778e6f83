// Note [CUDA graphs]
//
// A graph is a recording of kernels with their addresses, which one call launches again. Nothing
// runs while it is captured. What the work allocates then comes from a pool that no other tensor
// can use, so those addresses stay the graph's even after they are freed.
//
// A device's graphs run one after another on its default stream, so they can share one pool:
//
//   shared pool   the next launch of any graph may overwrite what this one left
//   own pool      what it left lasts until its own next launch
//
// Random numbers come from the device's default generator, which a launch advances as the work
// itself would.
#pragma once

#include <c10/core/Device.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace at::cuda {
struct CUDAGraph;
}

namespace lantern {

// Whether graphs can be captured on this device, which must hold a tensor.
bool offers_graphs(c10::Device device);

// Whether a graph may be captured or launched now.
bool is_on_default_stream(c10::Device device);

// Whether any thread is capturing.
bool is_capturing_graph();

class CudaGraph {
 public:
  enum class Pool : uint8_t { kShared, kOwn };

  // Null if `work` throws or does what a graph cannot, such as wait. The device is then as it was.
  // `work` must have run before, as libraries cannot start during a capture. This waits.
  static std::unique_ptr<CudaGraph> capture(c10::Device device, Pool pool,
                                            const std::function<void()>& work);
  ~CudaGraph();

  void launch();

  // What the pools of all of a device's graphs have taken from it.
  static int64_t bytes_reserved(c10::Device device);

 private:
  struct Memory;

  CudaGraph() = default;
  bool record(c10::Device device, const std::function<void()>& work);

  std::shared_ptr<Memory> memory_;
  std::shared_ptr<at::cuda::CUDAGraph> graph_;
};

}  // namespace lantern
