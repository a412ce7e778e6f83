#include "loader.h"

#include <dlfcn.h>

namespace torchr {
namespace {

// Without DEEPBIND, libtorch binds to the BLAS and OpenMP that R has loaded, and runs far slower.
#if defined(RTLD_DEEPBIND) && !defined(__SANITIZE_ADDRESS__)
constexpr int kFlags = RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND;
#else
constexpr int kFlags = RTLD_NOW | RTLD_LOCAL;
#endif

}  // namespace

// The library is never closed: libtorch registers itself in ways that cannot be undone.
Loaded load_lantern(const std::string& path) {
  void* library = dlopen(path.c_str(), kFlags);
  if (!library) return {nullptr, dlerror()};

  const auto get_api =
      reinterpret_cast<decltype(&lantern_get_api)>(dlsym(library, "lantern_get_api"));
  if (!get_api) {
    return {nullptr,
            "it has no lantern_get_api, so it was not built for this package "
            "(the lantern of mlverse/torch is a different library)"};
  }
  const lantern_api* api = get_api(LANTERN_VERSION);
  if (api && api->version >= LANTERN_VERSION) return {api, ""};

  const lantern_api* offered = get_api(0);
  const std::string version = offered ? std::to_string(offered->version) : "unknown";
  return {nullptr, "its ABI version is " + version + ", but this package needs version " +
                       std::to_string(LANTERN_VERSION)};
}

}  // namespace torchr
