// Opens lantern. It uses nothing of R, so that it can be tested alone.
#pragma once

#include <lantern.h>

#include <string>

namespace torchr {

struct Loaded {
  const lantern_api* api;  // null on failure
  std::string problem;
};

Loaded load_lantern(const std::string& path);

}  // namespace torchr
