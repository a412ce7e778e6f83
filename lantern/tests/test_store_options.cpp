// libtorch for Windows lacks libuv, and refuses any store that asks for it, a client's too.
#include <dlfcn.h>

#include <string>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#include <utility>
#include <vector>

// libtorch's logging has a macro of this name.
#undef CHECK

#include "group.h"

#if _GLIBCXX_USE_CXX11_ABI
#define STRING_TYPE "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#else
#define STRING_TYPE "Ss"
#endif
#define STORE_CONSTRUCTOR "_ZN4c10d8TCPStoreC1E" STRING_TYPE "RKNS_15TCPStoreOptionsE"

namespace {

std::vector<c10d::TCPStoreOptions> stores_made;

}  // namespace

// It has the name of TCPStore's constructor, so the dynamic linker gives it lantern's calls.
void record_store(void* store, std::string host,
                  const c10d::TCPStoreOptions& options) asm(STORE_CONSTRUCTOR);

void record_store(void* store, std::string host, const c10d::TCPStoreOptions& options) {
  stores_made.push_back(options);
  const auto construct =
      reinterpret_cast<decltype(&record_store)>(dlsym(RTLD_NEXT, STORE_CONSTRUCTOR));
  construct(store, std::move(host), options);
}

TEST_CASE("neither a store's server nor its client asks for libuv") {
  if (!distributed()) return;
  stores_made.clear();
  const Store store;
  join(store.options(LANTERN_GLOO, 0, 1));
  REQUIRE(stores_made.size() == 2);
  CHECK(stores_made[0].isServer);
  CHECK_FALSE(stores_made[0].useLibUV);
  CHECK_FALSE(stores_made[1].isServer);
  CHECK_FALSE(stores_made[1].useLibUV);
}
