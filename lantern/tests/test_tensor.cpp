#include <array>
#include <cstring>

#include "host.h"

TEST_CASE("host copies honour the order on both sides") {
  const Tensor x = make({1, 2, 3, 4, 5, 6}, {2, 3}, LANTERN_INT16, LANTERN_COLUMN_MAJOR);
  CHECK(info(x).dtype == LANTERN_INT16);
  CHECK(sizes(x) == Sizes{2, 3});
  CHECK(values(x) == Doubles{1, 3, 5, 2, 4, 6});
  CHECK(values(x, LANTERN_COLUMN_MAJOR) == Doubles{1, 2, 3, 4, 5, 6});
  CHECK(values(call(find("t"), {x})) == Doubles{1, 2, 3, 4, 5, 6});
}

TEST_CASE("empty and 0-d tensors cross") {
  CHECK(values(make({}, {0, 3})).empty());
  CHECK(values(make({7}, {})) == Doubles{7});
}

TEST_CASE("a buffer need not be aligned") {
  alignas(16) std::array<double, 5> source{0, 1, 2, 3, 4};
  alignas(16) std::array<double, 5> target{};
  const int64_t size = 2;
  const lantern_buffer from{&source[1], 32, LANTERN_COMPLEX128, LANTERN_ROW_MAJOR};
  const lantern_buffer to{&target[1], 32, LANTERN_COMPLEX128, LANTERN_ROW_MAJOR};
  lantern_tensor handle = nullptr;
  ok(api().tensor_from_host(&from, &size, 1, LANTERN_COMPLEX64, kCpu, &handle));
  ok(api().tensor_to_host(own(handle).get(), &to));
  CHECK(target == source);
}

TEST_CASE("a buffer of the wrong size or a bad shape is refused") {
  Doubles data(3);
  const lantern_buffer buffer{data.data(), 24, LANTERN_FLOAT64, LANTERN_ROW_MAJOR};
  lantern_tensor handle = nullptr;
  for (const Sizes& shape : {Sizes{4}, Sizes{-3}, Sizes{int64_t{1} << 62, 8}}) {
    CHECK(outcome(api().tensor_from_host(&buffer, shape.data(), shape.size(), LANTERN_FLOAT32, kCpu,
                                         &handle))
              .kind != 0);
  }
  CHECK(outcome(api().tensor_to_host(make({1, 2}).get(), &buffer)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(api().tensor_to_host(nullptr, &buffer)).kind == LANTERN_ERROR_VALUE);
}

TEST_CASE("memory lives exactly as long as a reference does") {
  const int64_t before = setting(LANTERN_SETTING_CPU_BYTES_LIVE);
  lantern_tensor handle = nullptr;
  {
    const Tensor x = make(Doubles(1000));
    handle = x.get();
    api().tensor_retain(handle);
  }
  CHECK(setting(LANTERN_SETTING_CPU_BYTES_LIVE) == before + 8000);
  api().tensor_release(handle);
  CHECK(setting(LANTERN_SETTING_CPU_BYTES_LIVE) == before);
}

TEST_CASE("a view has no footprint of its own") {
  const Tensor x = make(Doubles(10));
  lantern_device device;
  CHECK(api().tensor_footprint(x.get(), &device) == 80);
  CHECK(device.type == LANTERN_CPU);
  CHECK(api().tensor_footprint(call(find("alias"), {x}).get(), &device) == 0);
}
