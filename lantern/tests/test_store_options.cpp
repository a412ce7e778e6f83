#include "group.h"
#include "store_recorder.h"

// libtorch for Windows lacks libuv, and refuses any store that asks for it.
TEST_CASE("neither a store's server nor its client asks for libuv") {
  if (!distributed()) return;
  std::vector<StoreRequest>& requests = store_requests();
  requests.clear();
  const Store store;
  join(store.options(LANTERN_GLOO, 0, 1));
  REQUIRE(requests.size() == 2);
  CHECK(requests[0].is_server);
  CHECK_FALSE(requests[0].uses_libuv);
  CHECK_FALSE(requests[1].is_server);
  CHECK_FALSE(requests[1].uses_libuv);
}
