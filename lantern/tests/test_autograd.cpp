#include <thread>

#include "host.h"

namespace {

struct Probe {
  Tensor answer;
  int32_t status = 0;
  std::vector<Doubles> seen;
  std::thread::id thread;
  int releases = 0;

  lantern_callback callback() { return {respond, release, this}; }

  static int32_t respond(void* payload, const lantern_tensor* inputs, size_t count,
                         lantern_tensor* outputs, size_t /*output_count*/) {
    auto& self = *static_cast<Probe*>(payload);
    self.thread = std::this_thread::get_id();
    for (size_t i = 0; i < count; ++i) {
      api().tensor_retain(inputs[i]);
      self.seen.push_back(values(own(inputs[i])));
    }
    if (self.answer) api().tensor_retain(outputs[0] = self.answer.get());
    return self.status;
  }

  static void release(void* payload) { ++static_cast<Probe*>(payload)->releases; }
};

Tensor cube(const Tensor& x) { return call(find("pow", "Tensor_Scalar"), {x, 3}); }

Outcome backward(const Tensor& y) {
  lantern_tensor root = y.get();
  return outcome(api().backward({&root, 1}, {}, {}, 0, nullptr));
}

Tensor derivative(const Tensor& y, const Tensor& x) {
  lantern_tensor root = y.get();
  lantern_tensor input = x.get();
  lantern_tensor result = nullptr;
  ok(api().backward({&root, 1}, {}, {&input, 1},
                    LANTERN_BACKWARD_CREATE_GRAPH | LANTERN_BACKWARD_RETAIN_GRAPH, &result));
  return own(result);
}

}  // namespace

TEST_CASE("gradients accumulate, and can be zeroed or dropped") {
  const Tensor x = variable({2});
  lantern_tensor handle = x.get();
  backward(cube(x));
  backward(cube(x));
  CHECK(values(grad(x)) == Doubles{24});
  ok(api().grad_zero({&handle, 1}, 0));
  CHECK(values(grad(x)) == Doubles{0});
  ok(api().grad_zero({&handle, 1}, 1));
  CHECK(info(grad(x)).flags == 0);
  CHECK(outcome(api().grad_set(handle, make({1, 2}).get())).kind == LANTERN_ERROR_VALUE);
}

TEST_CASE("gradients can be differentiated") {
  const Tensor x = variable({2});
  CHECK(values(derivative(derivative(cube(x), x), x)) == Doubles{12});
}

TEST_CASE("a hook runs on the calling thread and is released once") {
  Probe probe;
  probe.answer = make({5});
  {
    const Tensor x = variable({2});
    int64_t id = 0;
    ok(api().hook_add(x.get(), probe.callback(), &id));
    CHECK(backward(cube(x)).kind == 0);
    CHECK(values(grad(x)) == Doubles{5});
    CHECK(probe.releases == 0);
  }
  CHECK(probe.seen == std::vector<Doubles>{{12}});
  CHECK(probe.thread == std::this_thread::get_id());
  CHECK(probe.releases == 1);
}

TEST_CASE("a hook that cannot be added is still released") {
  Probe probe;
  int64_t id = 0;
  CHECK(outcome(api().hook_add(make({1}).get(), probe.callback(), &id)).kind != 0);
  CHECK(probe.releases == 1);
}

TEST_CASE("a failed callback ends the pass, and the next pass works") {
  Probe probe;
  probe.status = 1;
  const Tensor x = variable({2});
  int64_t id = 0;
  ok(api().hook_add(x.get(), probe.callback(), &id));
  CHECK(backward(cube(x)).kind == LANTERN_ERROR_CALLBACK);
  ok(api().hook_remove(x.get(), id));
  CHECK(backward(cube(x)).kind == 0);
  CHECK(values(grad(x)) == Doubles{12});
}

TEST_CASE("a host function gets gradients, then saved tensors") {
  Probe probe;
  probe.answer = make({7});
  const Tensor x = variable({2});
  {
    const Tensor y = make({4});
    lantern_tensor input = x.get();
    lantern_tensor output = y.get();
    const lantern_function_record record{{&input, 1}, {&output, 1}, {&input, 1}, {}, {}};
    lantern_tensor result = nullptr;
    ok(api().function_record(&record, probe.callback(), &result));
    CHECK(backward(cube(own(result))).kind == 0);
  }
  CHECK(probe.seen == std::vector<Doubles>{{48}, {2}});
  CHECK(values(grad(x)) == Doubles{7});
  CHECK(probe.releases == 1);
}

TEST_CASE("the graph can be walked") {
  lantern_node node = nullptr;
  ok(api().node_of(cube(variable({2})).get(), &node));
  size_t inputs = 0;
  lantern_value name;
  ok(api().node_describe(node, &inputs, &name));
  CHECK(name.as.string.data == std::string("PowBackward0"));
  CHECK(inputs == 1);
  lantern_node next = nullptr;
  CHECK(outcome(api().node_next(node, 1, &next)).kind != 0);
  api().value_release(&name);
  api().node_release(node);
}
