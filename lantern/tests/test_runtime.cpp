#include "host.h"

TEST_CASE("settings take effect, and bad ones are refused") {
  ok(api().setting_set(LANTERN_SETTING_GRAD_MODE, 0));
  const Tensor y = call(find("neg"), {variable({1})});
  ok(api().setting_set(LANTERN_SETTING_GRAD_MODE, 1));
  CHECK_FALSE(info(y).flags & LANTERN_TENSOR_REQUIRES_GRAD);

  CHECK(outcome(api().setting_set(LANTERN_SETTING_THREADS, 0)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(api().setting_set(LANTERN_SETTING_HAS_MKL, 1)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(api().setting_set(LANTERN_SETTING_DEFAULT_DTYPE, LANTERN_INT64)).kind ==
        LANTERN_ERROR_TYPE);
}

TEST_CASE("a device that is not there is its own kind of error") {
  int64_t count = 0;
  ok(api().device_count(LANTERN_CUDA, &count));
  lantern_generator generator = nullptr;
  const lantern_device absent{LANTERN_CUDA, static_cast<int32_t>(count)};
  CHECK(outcome(api().generator_default(absent, &generator)).kind == LANTERN_ERROR_DEVICE);
}

TEST_CASE("a freed block is reused, up to the cache's limit") {
  const int64_t limit = setting(LANTERN_SETTING_CPU_CACHE_LIMIT);
  const Doubles data(100000);
  ok(api().setting_set(LANTERN_SETTING_CPU_CACHE_LIMIT, 0));
  make(data);
  CHECK(setting(LANTERN_SETTING_CPU_BYTES_CACHED) == 0);
  ok(api().setting_set(LANTERN_SETTING_CPU_CACHE_LIMIT, limit));
  make(data);
  CHECK(setting(LANTERN_SETTING_CPU_BYTES_CACHED) == 800000);
  const Tensor again = make(data);
  CHECK(setting(LANTERN_SETTING_CPU_BYTES_CACHED) == 0);
}

TEST_CASE("a generator's state replays its draws") {
  lantern_value generator{LANTERN_KIND_GENERATOR, {}};
  ok(api().generator_new(&generator.as.generator));
  ok(api().generator_seed_set(generator.as.generator, 42));
  uint64_t seed = 0;
  ok(api().generator_seed_get(generator.as.generator, &seed));
  CHECK(seed == 42);

  lantern_tensor state = nullptr;
  ok(api().generator_state_get(generator.as.generator, &state));
  const auto draw = [&] { return values(call(find("uniform_"), {make({0, 0}), 0, 1, generator})); };
  const Doubles first = draw();
  CHECK(draw() != first);
  ok(api().generator_state_set(generator.as.generator, own(state).get()));
  CHECK(draw() == first);
  api().generator_release(generator.as.generator);
}
