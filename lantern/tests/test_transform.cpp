#include <lantern_transform.h>

#include <cstddef>

#include "host.h"

namespace {

const lantern_transform_api& transform() {
  return *static_cast<const lantern_transform_api*>(
      api().extension("transform", LANTERN_TRANSFORM_VERSION));
}

}  // namespace

TEST_CASE("the table of transforms keeps its layout") {
  CHECK(offsetof(lantern_transform_api, wrap) == 4 * sizeof(void*));
  CHECK(offsetof(lantern_transform_api, summarize_graph) == 8 * sizeof(void*));
  CHECK(sizeof(lantern_layer) == 16);
  CHECK(sizeof(lantern_graph_summary) == 16);
}

TEST_CASE("in a batch, an operator acts on each sample") {
  const Tensor rows = make({1, 2, 3, 4}, {2, 2});
  const lantern_layer layer{LANTERN_LAYER_BATCH, LANTERN_RANDOM_ERROR, 2};
  lantern_tensor handle = nullptr;
  ok(transform().layer_push(&layer));
  ok(transform().wrap(rows.get(), 0, &handle));
  const Tensor row = own(handle);
  const Tensor square = call(find("dot"), {row, row});
  CHECK(sizes(square).empty());
  CHECK_FALSE(transform().is_wrapped(rows.get()));
  ok(transform().unwrap(square.get(), 0, &handle));
  ok(transform().layer_pop());
  CHECK(values(own(handle)) == Doubles{5, 25});
  CHECK(outcome(transform().layer_pop()).kind == LANTERN_ERROR_RUNTIME);
}
