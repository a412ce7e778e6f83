// Each rank is a thread with a device of its own.

#include <cstdlib>
#include <future>
#include <iostream>

#include "../group.h"
#include "gpu.h"

namespace {

int32_t gpu_count() {
  int64_t count = 0;
  ok(api().device_count(LANTERN_CUDA, &count));
  return static_cast<int32_t>(count);
}

// The test runner is not made for threads, so they hand back their outcomes.
template <typename Call>
void on_each_rank(int32_t size, Call call) {
  std::vector<std::future<lantern_status>> statuses;
  statuses.reserve(size);
  for (int32_t rank = 0; rank < size; ++rank) {
    statuses.push_back(std::async(std::launch::async, call, rank));
  }
  for (auto& status : statuses) ok(status.get());
}

struct Ranks {
  Ranks(int32_t backend, int32_t count) : size(count), groups(count) {
    on_each_rank(size, [&](int32_t rank) {
      const lantern_group_options options = store.options(backend, rank, size);
      return distributed()->group_join(&options, &groups[rank]);
    });
  }
  Ranks(const Ranks&) = delete;
  ~Ranks() {
    for (lantern_group group : groups) distributed()->group_release(group);
  }

  // {rank + 1, 10}
  Tensors tensors() const {
    Tensors result;
    for (int32_t rank = 0; rank < size; ++rank) {
      result.push_back(move_to(make({rank + 1.0, 10}), {LANTERN_CUDA, rank % gpu_count()}));
    }
    return result;
  }

  Store store;
  int32_t size;
  std::vector<lantern_group> groups;
};

void check_collectives(const Ranks& ranks) {
  const double size = ranks.size;
  const Tensors summed = ranks.tensors();
  const Tensors sent = ranks.tensors();
  std::vector<lantern_tensor> stacked(ranks.size);
  on_each_rank(ranks.size, [&](int32_t rank) {
    lantern_group group = ranks.groups[rank];
    lantern_status status = distributed()->all_gather(group, sent[rank].get(), &stacked[rank]);
    if (!status) status = distributed()->all_reduce(group, summed[rank].get(), LANTERN_REDUCE_SUM);
    if (!status) status = distributed()->broadcast(group, sent[rank].get(), ranks.size - 1);
    return status ? status : distributed()->barrier(group);
  });
  for (int32_t rank = 0; rank < ranks.size; ++rank) {
    const Tensor all = own(stacked[rank]);
    CHECK(info(all).device.type == LANTERN_CUDA);
    CHECK(values(all) == (ranks.size == 1 ? Doubles{1, 10} : Doubles{1, 10, 2, 10}));
    CHECK(values(summed[rank]) == Doubles{size * (size + 1) / 2, 10 * size});
    CHECK(values(sent[rank]) == Doubles{size, 10});
  }
}

// The gradient of the sum of weight * input is the input.
void check_averaging(const Ranks& ranks) {
  const Tensors weights = ranks.tensors();
  const Tensors inputs = ranks.tensors();
  for (const Tensor& weight : weights) call(find("requires_grad_"), {weight});
  on_each_rank(ranks.size, [&](int32_t rank) {
    lantern_tensor weight = weights[rank].get();
    return distributed()->replicate(ranks.groups[rank], {&weight, 1}, {}, 1024);
  });
  for (const double passes : {1, 2}) {
    Tensors losses;
    for (int32_t rank = 0; rank < ranks.size; ++rank) {
      losses.push_back(
          call(find("sum"), {call(find("mul", "Tensor"), {weights[rank], inputs[rank]})}));
    }
    on_each_rank(ranks.size, [&](int32_t rank) {
      lantern_tensor loss = losses[rank].get();
      return api().backward({&loss, 1}, {}, {}, 0, nullptr);
    });
    for (const Tensor& weight : weights) {
      CHECK(values(weight) == Doubles{1, 10});
      CHECK(values(grad(weight)) == Doubles{passes * (ranks.size + 1) / 2, passes * 10});
    }
  }
}

void check_backend(int32_t backend, int32_t size) {
  const Ranks ranks(backend, size);
  check_collectives(ranks);
  check_averaging(ranks);
}

}  // namespace

TEST_CASE("two Gloo ranks exchange tensors and gradients that are on the GPU") {
  REQUIRE(distributed() != nullptr);
  REQUIRE(gpu_count() > 0);
  check_backend(LANTERN_GLOO, 2);
}

TEST_CASE("NCCL exchanges tensors and gradients") {
  REQUIRE(distributed() != nullptr);
  REQUIRE(gpu_count() > 0);
  if (std::getenv("SIMULATED_CUDA_DRIVER")) {
    std::cout << "  skipped: the simulated device has no NCCL\n";
    return;
  }
  INFO("lantern was built without NCCL: see CMake's output");
  REQUIRE(distributed()->has_backend(LANTERN_NCCL));
  if (gpu_count() == 1) std::cout << "  with one rank, as each needs a GPU of its own\n";
  check_backend(LANTERN_NCCL, std::min(gpu_count(), 2));
}
