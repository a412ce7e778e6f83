#include "store_recorder.h"

#include <dlfcn.h>

#include <string>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#include <utility>

#if _GLIBCXX_USE_CXX11_ABI
#define STRING_TYPE "NSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
#else
#define STRING_TYPE "Ss"
#endif
#define STORE_CONSTRUCTOR "_ZN4c10d8TCPStoreC1E" STRING_TYPE "RKNS_15TCPStoreOptionsE"

std::vector<StoreRequest>& store_requests() {
  static std::vector<StoreRequest> requests;
  return requests;
}

// It has the name of TCPStore's constructor, so the dynamic linker gives it lantern's calls.
void record_store(void* store, std::string host,
                  const c10d::TCPStoreOptions& options) asm(STORE_CONSTRUCTOR);

void record_store(void* store, std::string host, const c10d::TCPStoreOptions& options) {
  store_requests().push_back({options.isServer, options.useLibUV});
  const auto construct =
      reinterpret_cast<decltype(&record_store)>(dlsym(RTLD_NEXT, STORE_CONSTRUCTOR));
  construct(store, std::move(host), options);
}
