// This library stands where a host looks for lantern, and hands on the real one's table.

#include <dlfcn.h>
#include <lantern.h>

#include "simulated.h"

namespace simulated {
namespace {

lantern_api start(lantern_api api) {
  register_kernels();
  // lantern hears from the real allocator through a registry in libtorch's CUDA library.
  api.memory_pressure_set = before_growth;
  return api;
}

}  // namespace
}  // namespace simulated

const lantern_api* lantern_get_api(uint32_t version) {
  const auto get_real =
      reinterpret_cast<decltype(&lantern_get_api)>(dlsym(RTLD_NEXT, "lantern_get_api"));
  const lantern_api* real = get_real(version);
  if (!real) return nullptr;
  static const lantern_api api = simulated::start(*real);
  return &api;
}
