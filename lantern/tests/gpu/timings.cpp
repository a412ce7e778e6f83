// Prints each workload's name and the seconds that one call takes on the GPU. timings.py is its
// twin: change the two together.

#include <chrono>

#include "gpu.h"

namespace {

template <typename Work>
double time_stretch(Work& work, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) work();
  ok(api().device_command(kGpu, LANTERN_DEVICE_SYNCHRONIZE));
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

template <typename Work>
void measure(const char* name, Work work) {
  time_stretch(work, 2);
  const int calls = static_cast<int>(std::ceil(0.3 / time_stretch(work, 2)));
  Doubles seconds(5);
  for (double& stretch : seconds) stretch = time_stretch(work, calls);
  std::sort(seconds.begin(), seconds.end());
  std::cout << name << '\t' << seconds[2] << std::endl;
}

}  // namespace

int main() {
  const Tensor small = pattern({4}, kGpu);
  const lantern_operator& add = find("add", "Tensor");
  measure("small_add", [&] { call(add, {small, small}); });

  const Tensor matrix = pattern({2048, 2048}, kGpu);
  measure("matmul", [&] { call(find("mm"), {matrix, matrix}); });
  measure("to_host", [&] { move_to(matrix, kCpu); });

  const Tensor images = pattern({32, 64, 32, 32}, kGpu);
  const Tensor filters = parameter({64, 64, 3, 3}, kGpu);
  Optimizer sgd(LANTERN_SGD, {filters});
  measure("conv_step", [&] {
    backward_from_squares(convolve(images, filters));
    sgd.step_and_drop_gradients();
  });

  const Tensor series = pattern({50, 32, 256}, kGpu);
  const Lstm lstm(32, 256, kGpu);
  Optimizer adam(LANTERN_ADAM, lstm.weights);
  measure("lstm_step", [&] {
    backward_from_squares(lstm(series));
    adam.step_and_drop_gradients();
  });
}
