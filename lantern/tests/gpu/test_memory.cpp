// Devices, copies between them and the host, and the allocator.

#include "gpu.h"

namespace {

constexpr int64_t kMebibyte = int64_t{1} << 20;

lantern_status try_allocate(int64_t bytes, lantern_value* result) {
  return try_call(find("empty", "memory_format"),
                  {List(std::vector<Argument>{code(LANTERN_KIND_INT, bytes)}),
                   code(LANTERN_KIND_DTYPE, LANTERN_UINT8), kNone, place(kGpu)},
                  result);
}

Tensor allocate(int64_t bytes) {
  lantern_value result;
  ok(try_allocate(bytes, &result));
  return own(result.as.tensor);
}

int64_t statistic(const std::string& name) {
  lantern_value list;
  ok(api().device_property(kGpu, LANTERN_DEVICE_MEMORY_STATISTICS, &list));
  int64_t found = -1;
  for (size_t i = 0; i < list.as.list.size; i += 2) {
    const lantern_value* pair = list.as.list.items + i;
    if (name == pair[0].as.string.data) found = pair[1].as.integer;
  }
  api().value_release(&list);
  REQUIRE(found >= 0);
  return found;
}

Tensor garbage;

}  // namespace

TEST_CASE("each GPU can be described, selected and copied to") {
  int64_t count = 0;
  ok(api().device_count(LANTERN_CUDA, &count));
  REQUIRE(count > 0);
  const Tensor first = move_to(make({1, 2}), kGpu);
  for (auto index = static_cast<int32_t>(count - 1); index >= 0; --index) {
    const lantern_device device{LANTERN_CUDA, index};
    lantern_value name;
    lantern_value capability;
    ok(api().device_property(device, LANTERN_DEVICE_NAME, &name));
    ok(api().device_property(device, LANTERN_DEVICE_CAPABILITY, &capability));
    CHECK(name.as.string.size > 0);
    CHECK(capability.as.list.items[0].as.integer >= 5);
    api().value_release(&name);
    api().value_release(&capability);

    ok(api().device_command(device, LANTERN_DEVICE_SELECT));
    CHECK(gpu_number(LANTERN_DEVICE_INDEX, {LANTERN_CUDA, -1}) == index);
    CHECK(values(move_to(first, device)) == Doubles{1, 2});
    ok(api().device_command(device, LANTERN_DEVICE_SYNCHRONIZE));
  }
}

TEST_CASE("a view of any dtype reaches the host in either order, as saving needs") {
  for (const int32_t dtype : {LANTERN_UINT8, LANTERN_INT64, LANTERN_FLOAT16, LANTERN_BFLOAT16,
                              LANTERN_FLOAT32, LANTERN_FLOAT64}) {
    INFO("dtype " << dtype);
    const Tensor view = call(find("t"), {move_to(make({1, 2, 3, 4, 5, 6}, {2, 3}), kGpu, dtype)});
    CHECK(values(view) == Doubles{1, 4, 2, 5, 3, 6});
    CHECK(values(view, LANTERN_COLUMN_MAJOR) == Doubles{1, 2, 3, 4, 5, 6});
  }
}

TEST_CASE("pinned memory is copied without blocking") {
  const Tensor pinned = call(find("pin_memory"), {make({1, 2, 3})});
  lantern_value is_pinned;
  ok(try_call(find("is_pinned"), {pinned}, &is_pinned));
  CHECK(is_pinned.as.integer == 1);
  CHECK(values(move_to(pinned, kGpu, LANTERN_FLOAT64, true)) == Doubles{1, 2, 3});
}

TEST_CASE("statistics follow a block, and emptying the cache returns it") {
  ok(api().device_command(kGpu, LANTERN_DEVICE_EMPTY_CACHE));
  ok(api().device_command(kGpu, LANTERN_DEVICE_RESET_PEAKS));
  const int64_t before = statistic("allocated_bytes.all.current");
  Tensor block = allocate(64 * kMebibyte);
  CHECK(gpu_number(LANTERN_DEVICE_ALLOCATED_MEMORY) == before + 64 * kMebibyte);
  CHECK(gpu_number(LANTERN_DEVICE_FREE_MEMORY) < gpu_number(LANTERN_DEVICE_TOTAL_MEMORY));
  block.reset();
  CHECK(statistic("allocated_bytes.all.current") == before);
  CHECK(statistic("allocated_bytes.all.peak") == before + 64 * kMebibyte);
  const int64_t reserved = statistic("reserved_bytes.all.current");
  ok(api().device_command(kGpu, LANTERN_DEVICE_EMPTY_CACHE));
  CHECK(statistic("reserved_bytes.all.current") <= reserved - 64 * kMebibyte);
}

TEST_CASE("running out of memory is an error of its own kind, and the GPU works afterwards") {
  const int64_t failures = statistic("num_ooms");
  lantern_value result;
  const int64_t too_much = 2 * gpu_number(LANTERN_DEVICE_TOTAL_MEMORY);
  CHECK(outcome(try_allocate(too_much, &result)).kind == LANTERN_ERROR_OUT_OF_MEMORY);
  CHECK(statistic("num_ooms") == failures + 1);
  CHECK(values(call(find("neg"), {move_to(make({1, 2}), kGpu)})) == Doubles{-1, -2});
}

TEST_CASE("the host's garbage is reused before the driver is asked for more") {
  ok(api().device_command(kGpu, LANTERN_DEVICE_EMPTY_CACHE));
  garbage = allocate(64 * kMebibyte);
  const int64_t reserved = statistic("reserved_bytes.all.current");
  api().memory_pressure_set([](lantern_device /*device*/) { garbage.reset(); });
  const Tensor block = allocate(64 * kMebibyte);
  api().memory_pressure_set(nullptr);
  CHECK(garbage == nullptr);
  CHECK(statistic("reserved_bytes.all.current") == reserved);
  garbage.reset();
}
