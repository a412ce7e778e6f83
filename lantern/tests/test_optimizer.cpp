#include <cmath>

#include "host.h"

namespace {

// Two equal elements. A strided parameter cannot use the fused kernels.
Tensor parameter(bool strided) {
  const Tensor data = make({1, 1, 1, 1});
  const Tensor part = call(find("slice", "Tensor"), {data, 0, 0, strided ? 4 : 2, strided ? 2 : 1});
  return call(find("requires_grad_"), {call(find("detach"), {part})});
}

double after_steps(const lantern_optimizer_options& options, bool strided, const Doubles& grads) {
  const Tensor weight = parameter(strided);
  lantern_optimizer_slot slot{weight.get(), {}};
  for (const double value : grads) {
    ok(api().grad_set(weight.get(), make({value, value}).get()));
    ok(api().optimizer_step(&options, &slot, 1));
  }
  for (lantern_tensor state : slot.state) api().tensor_release(state);
  return values(weight)[1];
}

lantern_optimizer_options adam(int32_t algorithm, double weight_decay) {
  return {algorithm, 0, 0, 0.1, weight_decay, 0, 0, 0.5, 0.75, 0};
}

}  // namespace

TEST_CASE("SGD follows its formula") {
  const bool strided = GENERATE(false, true);
  lantern_optimizer_options options{LANTERN_SGD, 0, 0, 0.1, 0.5, 0, 0, 0, 0, 0};
  CHECK(after_steps(options, strided, {2}) == Approx(1 - 0.1 * (2 + 0.5)));
  options.weight_decay = 0;
  options.momentum = 0.9;
  CHECK(after_steps(options, strided, {2, 3}) == Approx(1 - 0.1 * 2 - 0.1 * (0.9 * 2 + 3)));
}

TEST_CASE("Adam and AdamW follow their formulas") {
  const bool strided = GENERATE(false, true);
  const double mean = (0.25 * 2 + 0.5 * 4) / (1 - 0.5 * 0.5);
  const double square = (0.75 * 0.25 * 4 + 0.25 * 16) / (1 - 0.75 * 0.75);
  CHECK(after_steps(adam(LANTERN_ADAM, 0), strided, {2, 4}) ==
        Approx(1 - 0.1 - 0.1 * mean / std::sqrt(square)));
  CHECK(after_steps(adam(LANTERN_ADAMW, 0.5), strided, {2}) == Approx(1 * (1 - 0.05) - 0.1));
}

TEST_CASE("a parameter with no gradient is skipped") {
  const Tensor weight = parameter(false);
  lantern_optimizer_slot slot{weight.get(), {}};
  const lantern_optimizer_options options = adam(LANTERN_ADAMW, 0.5);
  ok(api().optimizer_step(&options, &slot, 1));
  CHECK(values(weight) == Doubles{1, 1});
  CHECK(slot.state[LANTERN_STATE_EXP_AVG] == nullptr);
}

TEST_CASE("state of the wrong shape is refused before anything changes") {
  const Tensor weight = parameter(false);
  const Tensor small = make({0});
  ok(api().grad_set(weight.get(), make({1, 1}).get()));
  lantern_optimizer_slot slot{weight.get(), {nullptr, small.get()}};
  const lantern_optimizer_options options = adam(LANTERN_ADAM, 0);
  CHECK(outcome(api().optimizer_step(&options, &slot, 1)).kind == LANTERN_ERROR_VALUE);
  CHECK(values(weight) == Doubles{1, 1});
}
