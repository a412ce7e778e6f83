#include <lantern_compile.h>

#include "host.h"

namespace {

const lantern_compile_api& compiler() {
  return *static_cast<const lantern_compile_api*>(
      api().extension("compile", LANTERN_COMPILE_VERSION));
}

using Program = std::shared_ptr<lantern_program_s>;

// A recording of calls on one tensor.
class Recording {
 public:
  explicit Recording(const Tensor& input) {
    lantern_tensor handle = input.get();
    ok(compiler().record_begin({&handle, 1}, &table));
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { compiler().record_end(); }

  Tensor multiply(const Tensor& x, const Tensor& y) const {
    const std::vector<lantern_value> arguments{Argument(x), Argument(y)};
    lantern_value result;
    ok(table->operator_call(&find("mul", "Tensor"), arguments.data(), arguments.size(), &result));
    return own(result.as.tensor);
  }

  const lantern_api* table = nullptr;
};

Program finish(const Tensor& output) {
  lantern_tensor handle = output.get();
  lantern_program program = nullptr;
  ok(compiler().record_finish({&handle, 1}, /*catches_errors=*/0, &program));
  return {program, compiler().program_release};
}

Program record_cube(const Tensor& x) {
  const Recording recording(x);
  return finish(recording.multiply(recording.multiply(x, x), x));
}

struct Replay {
  int32_t outcome = -1;
  Tensor output;
};

Replay replay(const Program& program, const Tensor& input, lantern_replay_host host = {}) {
  lantern_tensor handle = input.get();
  lantern_tensor output = nullptr;
  Replay result;
  ok(compiler().program_replay(program.get(), {&handle, 1}, host, &output, &result.outcome));
  if (output) result.output = own(output);
  return result;
}

}  // namespace

TEST_CASE("a program computes with other values, and its results are the host's own") {
  const Program cube = record_cube(make({1, 2}));
  const Replay first = replay(cube, make({3, 4}));
  const Replay second = replay(cube, make({-1, 5}));
  REQUIRE(first.outcome == LANTERN_REPLAYED);
  CHECK(values(first.output) == Doubles{27, 64});
  CHECK(values(second.output) == Doubles{-1, 125});
}

TEST_CASE("a program does not run on inputs of another kind") {
  const Program cube = record_cube(make({1, 2}));
  CHECK(replay(cube, make({1, 2, 3})).outcome == LANTERN_REPLAY_UNFIT);
  CHECK(replay(cube, make({1, 2}, {2}, LANTERN_FLOAT32)).outcome == LANTERN_REPLAY_UNFIT);
  CHECK(replay(cube, variable({1, 2})).outcome == LANTERN_REPLAY_UNFIT);
}

TEST_CASE("the result of a replay has a derivative") {
  const Tensor x = variable({2});
  const Tensor y = replay(record_cube(variable({1})), x).output;
  lantern_tensor root = y.get();
  ok(api().backward({&root, 1}, {}, {}, 0, nullptr));
  CHECK(values(grad(x)) == Doubles{12});
}

TEST_CASE("a replay whose values are out of the recorded bounds is declined") {
  const Tensor x = make({1, 2}, {2}, LANTERN_INT64);
  Program square;
  {
    const Recording recording(x);
    int32_t holds = 0;
    ok(compiler().record_bounds(x.get(), 1, 3, &holds));
    CHECK(holds == 1);
    square = finish(recording.multiply(x, x));
  }
  CHECK(replay(square, make({3, 3}, {2}, LANTERN_INT64)).outcome == LANTERN_REPLAYED);
  CHECK(replay(square, make({3, 4}, {2}, LANTERN_INT64)).outcome == LANTERN_REPLAY_DECLINED);
}

TEST_CASE("a replay has the host repeat what it did in a pause") {
  const Tensor x = make({2});
  Program square;
  {
    const Recording recording(x);
    const Tensor y = recording.multiply(x, x);
    lantern_tensor shown = y.get();
    ok(compiler().record_pause(LANTERN_PAUSE_CHECKS, {&shown, 1}));
    compiler().record_resume();
    square = finish(y);
  }
  const auto repeat = [](void* seen, size_t /*pause*/, lantern_tensors tensors) -> int32_t {
    *static_cast<Doubles*>(seen) = values(Tensor(tensors.items[0], [](lantern_tensor) {}));
    return 0;
  };
  Doubles seen;
  CHECK(replay(square, make({3}), {repeat, &seen}).outcome == LANTERN_REPLAYED);
  CHECK(seen == Doubles{9});
}

TEST_CASE("a recording that uses a tensor it was not given has a reason and no program") {
  const Tensor x = make({1, 2});
  const Tensor other = make({3, 4});
  const Recording recording(x);
  CHECK(compiler().refusal() == nullptr);
  const Tensor product = recording.multiply(x, other);
  CHECK_THAT(compiler().refusal(), Catch::Contains("none of its arguments"));
  CHECK(finish(product) == nullptr);
  CHECK(values(product) == Doubles{3, 8});
}

TEST_CASE("there is one recording at a time") {
  const Recording recording(make({1}));
  const lantern_api* table = nullptr;
  CHECK(outcome(compiler().record_begin({}, &table)).kind == LANTERN_ERROR_RUNTIME);
}
