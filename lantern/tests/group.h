// What the tests of process groups add to the small host.
#pragma once

#include <lantern_distributed.h>

#include "host.h"

// Null where libtorch lacks Gloo.
inline const lantern_distributed_api* distributed() {
  return static_cast<const lantern_distributed_api*>(
      api().extension("distributed", LANTERN_DISTRIBUTED_VERSION));
}

struct Store {
  Store() { ok(distributed()->store_serve("127.0.0.1", &port, &handle)); }
  Store(const Store&) = delete;
  ~Store() { distributed()->store_release(handle); }

  lantern_group_options options(int32_t backend, int32_t rank, int32_t size) const {
    return {backend, rank, size, 0, "127.0.0.1", port, {LANTERN_CUDA, rank}, 300, 300, nullptr};
  }

  int32_t port = 0;
  lantern_store handle = nullptr;
};

using Group = std::shared_ptr<lantern_group_s>;

inline Group join(const lantern_group_options& options) {
  lantern_group group = nullptr;
  ok(distributed()->group_join(&options, &group));
  return {group, distributed()->group_release};
}
