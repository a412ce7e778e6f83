#include <lantern_profiler.h>
#include <lantern_script.h>

#include <cstddef>
#include <cstring>

#include "host.h"

namespace {

const lantern_script_api& script() {
  return *static_cast<const lantern_script_api*>(api().extension("script", LANTERN_SCRIPT_VERSION));
}

lantern_value container(int32_t kind, std::vector<lantern_value>& items) {
  lantern_value value{kind, {}};
  value.as.list = {items.data(), items.size()};
  return value;
}

lantern_value text(const char* data) {
  lantern_value value{LANTERN_KIND_STRING, {}};
  value.as.string = {data, std::strlen(data)};
  return value;
}

Doubles forward(lantern_script module, const Tensor& input) {
  std::vector<lantern_value> items{Argument(input)};
  const lantern_value arguments = container(LANTERN_KIND_TUPLE, items);
  lantern_value result;
  int32_t reassigned = 1;
  ok(script().call(module, "forward", &arguments, &result, &reassigned));
  CHECK(reassigned == 0);
  REQUIRE(result.kind == LANTERN_KIND_TENSOR);
  return values(own(result.as.tensor));
}

}  // namespace

#define SLOT(name) offsetof(lantern_script_api, name)

TEST_CASE("the slots and constants of the script extension have not moved") {
  const std::vector<size_t> offsets{SLOT(value_release),
                                    SLOT(release),
                                    SLOT(create),
                                    SLOT(compile),
                                    SLOT(load),
                                    SLOT(save),
                                    SLOT(skeleton),
                                    SLOT(child),
                                    SLOT(property),
                                    SLOT(state_set),
                                    SLOT(attribute_set),
                                    SLOT(call),
                                    SLOT(operator_schemas),
                                    SLOT(operator_call),
                                    SLOT(trace_begin),
                                    SLOT(trace_sizes_read),
                                    SLOT(trace_end),
                                    SLOT(trace_abandon),
                                    SLOT(define_by_mode),
                                    SLOT(trace_place_set),
                                    SLOT(trace_number),
                                    SLOT(trace_freeze),
                                    SLOT(trace_follow),
                                    SLOT(trace_scope_set)};
  for (size_t slot = 0; slot < offsets.size(); ++slot) CHECK(offsets[slot] == slot * sizeof(void*));
  CHECK(LANTERN_KIND_TUPLE == 64);
  CHECK(LANTERN_KIND_NAMED_TUPLE == 66);
  CHECK(LANTERN_KIND_TRACED == 67);
  CHECK(LANTERN_NUMBER_UNKNOWN == -1);
  CHECK(LANTERN_SCRIPT_CODE == 6);
  CHECK(LANTERN_SCRIPT_NODES == 7);
  CHECK(LANTERN_TRACE_GRADIENT == 2);
}

TEST_CASE("the slots and structs of the profiler extension have not moved") {
  CHECK(offsetof(lantern_profiler_api, start) == 0);
  CHECK(offsetof(lantern_profiler_api, stop) == sizeof(void*));
  CHECK(offsetof(lantern_profiler_api, release) == 2 * sizeof(void*));
  CHECK(sizeof(lantern_profile_event) == 80);
  CHECK(offsetof(lantern_profile_event, gpu_bytes) == 72);
  CHECK(sizeof(lantern_profile) == 24);
}

TEST_CASE("a compiled function runs after it has been saved and loaded") {
  lantern_script unit = nullptr, function = nullptr, loaded = nullptr;
  ok(script().compile("def twice(x):\n  return x + x\n", &unit));
  ok(script().child(unit, "twice", &function));
  script().release(unit);
  lantern_tensor handle = nullptr;
  ok(script().save(function, 0, &handle));
  script().release(function);

  const Doubles numbers = values(own(handle));
  const std::vector<uint8_t> archive(numbers.begin(), numbers.end());
  CHECK(outcome(script().load(archive.data(), archive.size() / 2, &kCpu, &loaded)).kind != 0);
  ok(script().load(archive.data(), archive.size(), &kCpu, &loaded));
  CHECK(forward(loaded, make({1, 2})) == Doubles{2, 4});
  script().release(loaded);
}

TEST_CASE("a trace records the calls made through its table") {
  std::vector<lantern_value> none;
  const lantern_value empty = container(LANTERN_KIND_DICT, none);
  std::vector<lantern_value> parts{text("Square"), Argument(false), empty, empty, empty};
  const lantern_value state = container(LANTERN_KIND_TUPLE, parts);
  lantern_script module = nullptr;
  ok(script().create(&state, &module));

  const Tensor example = make({1});
  std::vector<lantern_value> inputs{Argument(example), Argument(example)};
  lantern_value arguments = container(LANTERN_KIND_TUPLE, inputs);
  arguments.as.list.size = 1;
  const lantern_api* tracing = nullptr;
  const lantern_trace_notice refuse = [](int32_t) { return 1; };
  ok(script().trace_begin(module, &arguments, refuse, &tracing));
  lantern_value product;
  ok(tracing->operator_call(&find("mul", "Tensor"), inputs.data(), 2, &product));
  CHECK(outcome(script().trace_sizes_read(product.as.tensor)).kind == LANTERN_ERROR_CALLBACK);
  ok(script().trace_end("forward", &product, &state));
  script().value_release(&product);

  CHECK(outcome(script().trace_end("again", &product, &state)).kind == LANTERN_ERROR_RUNTIME);
  CHECK(forward(module, make({2, 3})) == Doubles{4, 9});
  script().release(module);
}
