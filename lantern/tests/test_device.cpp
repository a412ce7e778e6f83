#include "host.h"

TEST_CASE("autocast narrows a product, and bad states are refused") {
  lantern_autocast before;
  ok(api().autocast_get(LANTERN_CPU, &before));
  const Tensor x = make({2}, {1, 1}, LANTERN_FLOAT32);
  lantern_autocast state{1, LANTERN_BFLOAT16, 1, 1};
  ok(api().autocast_set(LANTERN_CPU, &state));
  CHECK(info(call(find("mm"), {x, x})).dtype == LANTERN_BFLOAT16);
  ok(api().autocast_set(LANTERN_CPU, &before));
  CHECK(info(call(find("mm"), {x, x})).dtype == LANTERN_FLOAT32);

  CHECK(outcome(api().autocast_set(LANTERN_META, &state)).kind == LANTERN_ERROR_VALUE);
  state.dtype = LANTERN_INT64;
  CHECK(outcome(api().autocast_set(LANTERN_CPU, &state)).kind == LANTERN_ERROR_TYPE);
}

TEST_CASE("only a GPU that is there has properties and takes commands") {
  lantern_value value;
  const lantern_device absent{LANTERN_CUDA, 100};
  CHECK(outcome(api().device_property(absent, LANTERN_DEVICE_NAME, &value)).kind ==
        LANTERN_ERROR_DEVICE);
  CHECK(outcome(api().device_command(absent, LANTERN_DEVICE_SELECT)).kind == LANTERN_ERROR_DEVICE);
  CHECK(outcome(api().device_command(kCpu, LANTERN_DEVICE_SELECT)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(api().build_property(-1, &value)).kind == LANTERN_ERROR_VALUE);
}
