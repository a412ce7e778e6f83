#include <cstddef>

#include "group.h"

TEST_CASE("the distributed extension has kept its layout") {
  const std::vector<size_t> offsets{
      offsetof(lantern_distributed_api, has_backend),
      offsetof(lantern_distributed_api, store_serve),
      offsetof(lantern_distributed_api, store_release),
      offsetof(lantern_distributed_api, group_join),
      offsetof(lantern_distributed_api, group_release),
      offsetof(lantern_distributed_api, all_reduce),
      offsetof(lantern_distributed_api, broadcast),
      offsetof(lantern_distributed_api, all_gather),
      offsetof(lantern_distributed_api, barrier),
      offsetof(lantern_distributed_api, replicate),
      offsetof(lantern_distributed_api, is_replicated),
      offsetof(lantern_distributed_api, buffers_set),
      offsetof(lantern_distributed_api, replication_end),
      offsetof(lantern_distributed_api, averaging_swap),
  };
  for (size_t slot = 0; slot < offsets.size(); ++slot) CHECK(offsets[slot] == slot * sizeof(void*));
  CHECK(sizeof(lantern_group_options) == 64);
  CHECK(offsetof(lantern_group_options, address) == 16);
  CHECK(offsetof(lantern_group_options, join_seconds) == 40);
}

TEST_CASE("a group refuses bad options and calls") {
  if (!distributed()) return;
  const Store store;
  lantern_group refused = nullptr;
  lantern_group_options options = store.options(LANTERN_GLOO, 1, 1);
  CHECK(outcome(distributed()->group_join(&options, &refused)).kind == LANTERN_ERROR_VALUE);
  options = store.options(7, 0, 1);
  CHECK(outcome(distributed()->group_join(&options, &refused)).kind ==
        LANTERN_ERROR_NOT_IMPLEMENTED);
  CHECK(outcome(distributed()->barrier(nullptr)).kind == LANTERN_ERROR_VALUE);

  const Group group = join(store.options(LANTERN_GLOO, 0, 1));
  const Tensor x = make({1, 2});
  CHECK(outcome(distributed()->all_reduce(group.get(), x.get(), 9)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(distributed()->broadcast(group.get(), x.get(), 1)).kind == LANTERN_ERROR_VALUE);
  ok(distributed()->all_reduce(group.get(), x.get(), LANTERN_REDUCE_MEAN));
  CHECK(values(x) == Doubles{1, 2});
}

TEST_CASE("the host can interrupt the wait for a rank that never comes") {
  if (!distributed()) return;
  const Store store;
  lantern_group_options options = store.options(LANTERN_GLOO, 0, 2);
  options.is_interrupted = [] { return 1; };
  lantern_group group = nullptr;
  CHECK(outcome(distributed()->group_join(&options, &group)).kind == LANTERN_ERROR_CALLBACK);
}
