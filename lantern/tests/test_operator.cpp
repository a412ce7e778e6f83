#include <array>

#include "host.h"

TEST_CASE("a schema is described") {
  const lantern_operator& sum = find("sum", "dim_IntList");
  REQUIRE(sum.parameter_count == 4);
  CHECK(sum.parameters[1].name == std::string("dim"));
  CHECK(sum.parameters[1].kind == LANTERN_KIND_INT);
  CHECK(sum.parameters[1].flags == (LANTERN_PARAMETER_OPTIONAL | LANTERN_PARAMETER_LIST));
  CHECK(sum.parameters[2].default_value.kind == LANTERN_KIND_BOOL);
  CHECK(sum.parameters[3].kind == LANTERN_KIND_DTYPE);
  CHECK(find("relu_").parameters[0].flags == LANTERN_PARAMETER_WRITTEN);

  // Later releases have no named tensors.
  const lantern_operator* const* overloads = nullptr;
  size_t count = 0;
  ok(api().operator_find("aten::rename", &overloads, &count));
  if (count > 0) CHECK(find("sum", "dim_DimnameList").parameters[1].kind == LANTERN_KIND_DIMNAME);
}

TEST_CASE("every operator can be described") {
  lantern_value names;
  ok(api().operator_names(&names));
  size_t described = 0;
  for (size_t i = 0; i < names.as.list.size; ++i) {
    const lantern_operator* const* overloads = nullptr;
    size_t count = 0;
    ok(api().operator_find(names.as.list.items[i].as.string.data, &overloads, &count));
    described += count;
  }
  api().value_release(&names);
  CHECK(described > 3000);
}

TEST_CASE("an unknown operator has no overloads") {
  const lantern_operator* const* overloads = nullptr;
  size_t count = 1;
  ok(api().operator_find("aten::no_such_thing", &overloads, &count));
  CHECK(count == 0);
}

TEST_CASE("operators take defaults, lists and scalars, and give several results") {
  const Tensor x = make({3, 9, 4});
  CHECK(values(call(find("add", "Tensor"), {x, x, 2})) == Doubles{9, 27, 12});

  std::array<lantern_value, 2> items{Argument(x), Argument(x)};
  lantern_value list{LANTERN_KIND_LIST, {}};
  list.as.list = {items.data(), items.size()};
  CHECK(sizes(call(find("stack"), {list})) == Sizes{2, 3});

  std::array<lantern_value, 2> results;
  ok(try_call(find("max", "dim"), {x, 0}, results.data()));
  CHECK(values(own(results[0].as.tensor)) == Doubles{9});
  CHECK(values(own(results[1].as.tensor)) == Doubles{1});
}

TEST_CASE("a number given for a tensor is weak") {
  const Tensor half = make({2}, {}, LANTERN_FLOAT16);
  CHECK(info(call(find("sub", "Tensor"), {0.5, half})).dtype == LANTERN_FLOAT16);
  CHECK(values(call(find("mul", "Tensor"), {make({1}), 0.1})) == Doubles{0.1});
}

TEST_CASE("an operator that works in place gives the same handle") {
  const Tensor x = make({-1, 1});
  CHECK(call(find("relu_"), {x}) == x);
  CHECK(values(x) == Doubles{0, 1});
}

TEST_CASE("failures have a kind and no C++ frames") {
  const Tensor x = make({1, 2});
  lantern_value result;
  const Outcome bad_dim = outcome(try_call(find("select", "int"), {x, 3, 0}, &result));
  CHECK(bad_dim.kind == LANTERN_ERROR_INDEX);
  CHECK_THAT(bad_dim.message, !Catch::Contains("frame #"));
  CHECK(outcome(try_call(find("select", "int"), {x, 0.5, 0}, &result)).kind == LANTERN_ERROR_TYPE);
  CHECK(outcome(try_call(find("select", "int"), {x}, &result)).kind == LANTERN_ERROR_TYPE);
  CHECK(outcome(try_call(find("relu"), {grad(x)}, &result)).kind == LANTERN_ERROR_VALUE);
  CHECK(outcome(api().operator_call(&find("relu"), nullptr, 0, &result)).kind ==
        LANTERN_ERROR_TYPE);
}

TEST_CASE("an impossible allocation is out of memory") {
  lantern_value size = Argument(0);
  size.as.integer = int64_t{1} << 55;
  lantern_value shape{LANTERN_KIND_LIST, {}};
  shape.as.list = {&size, 1};
  lantern_value result;
  CHECK(outcome(try_call(find("empty", "memory_format"), {shape}, &result)).kind ==
        LANTERN_ERROR_OUT_OF_MEMORY);
}

TEST_CASE("libtorch's warnings are queued for the host") {
  while (outcome(api().warning_take()).kind != 0) continue;
  call(find("std"), {make({1})});
  const Outcome warning = outcome(api().warning_take());
  CHECK(warning.kind == LANTERN_WARNING);
  CHECK_THAT(warning.message, Catch::Contains("degrees of freedom"));
  CHECK(api().warning_take() == nullptr);
}
