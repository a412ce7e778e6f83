// The same work on the CPU and on the GPU must give the same numbers.

#include "gpu.h"

namespace {

template <typename Work>
void check_against_cpu(Work work) {
  ok(api().setting_set(LANTERN_SETTING_CUDNN_TF32, 0));
  const Tensors expected = work(kCpu);
  const Tensors actual = work(kGpu);
  for (size_t i = 0; i < expected.size(); ++i) {
    CHECK(info(actual[i]).device.type == LANTERN_CUDA);
    REQUIRE(sizes(actual[i]) == sizes(expected[i]));
    const Doubles wanted = values(expected[i]);
    const Doubles got = values(actual[i]);
    double largest = 0;
    for (const double value : wanted) largest = std::max(largest, std::abs(value));
    size_t wrong = 0;
    for (size_t j = 0; j < got.size(); ++j) {
      wrong += !(std::abs(got[j] - wanted[j]) < 1e-3 * largest);
    }
    INFO("result " << i << " differs in " << wrong << " of " << got.size() << " values");
    CHECK(wrong == 0);
  }
}

template <typename Work>
void check_with_and_without_cudnn(Work work) {
  for (const int enabled : {0, 1}) {
    INFO("cuDNN enabled: " << enabled);
    ok(api().setting_set(LANTERN_SETTING_CUDNN_ENABLED, enabled));
    check_against_cpu(work);
  }
}

}  // namespace

TEST_CASE("a matrix product and its gradients") {
  check_against_cpu([](lantern_device device) {
    const Tensor a = parameter({16, 24}, device);
    const Tensor b = parameter({24, 8}, device);
    const Tensor y = call(find("tanh"), {call(find("mm"), {a, b})});
    backward_from_squares(y);
    return Tensors{y, grad(a), grad(b)};
  });
}

TEST_CASE("a convolution and its gradients") {
  check_with_and_without_cudnn([](lantern_device device) {
    const Tensor input = parameter({2, 3, 9, 9}, device);
    const Tensor weight = parameter({4, 3, 3, 3}, device);
    const Tensor y = convolve(input, weight);
    backward_from_squares(y);
    return Tensors{y, grad(input), grad(weight)};
  });
}

TEST_CASE("an LSTM and its gradients") {
  check_with_and_without_cudnn([](lantern_device device) {
    const Lstm lstm(3, 8, device);
    Tensors results{lstm(pattern({5, 3, 8}, device))};
    backward_from_squares(results[0]);
    for (const Tensor& weight : lstm.weights) results.push_back(grad(weight));
    return results;
  });
}

TEST_CASE("three steps of each optimizer") {
  for (const int32_t algorithm : {LANTERN_SGD, LANTERN_ADAM, LANTERN_ADAMW}) {
    INFO("algorithm " << algorithm);
    check_against_cpu([algorithm](lantern_device device) {
      const Tensor start = pattern({7, 5}, device);
      const Tensor weight = parameter({7, 5}, device);
      Optimizer optimizer(algorithm, {weight});
      for (int step = 0; step < 3; ++step) {
        backward_from_squares(call(find("add", "Scalar"), {weight, 2}));
        optimizer.step_and_drop_gradients();
      }
      return Tensors{call(find("sub", "Tensor"), {weight, start})};
    });
  }
}

// libtorch compiles this operator with NVRTC at its first use, so it finds a missing library.
TEST_CASE("a kernel that is compiled at run time") {
  check_against_cpu(
      [](lantern_device device) { return Tensors{call(find("erfinv"), {pattern({9}, device)})}; });
}

TEST_CASE("autocast multiplies in float16") {
  lantern_autocast before;
  ok(api().autocast_get(LANTERN_CUDA, &before));
  const lantern_autocast on{1, LANTERN_FLOAT16, 1, 1};
  const Tensor x = move_to(make({1, 2, 3, 4}, {2, 2}), kGpu);
  ok(api().autocast_set(LANTERN_CUDA, &on));
  const Tensor y = call(find("mm"), {x, x});
  ok(api().autocast_set(LANTERN_CUDA, &before));
  CHECK(info(y).dtype == LANTERN_FLOAT16);
  CHECK(values(y) == Doubles{7, 10, 15, 22});
}
