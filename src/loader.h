// Opens lantern and the libraries that it needs. It uses nothing of R, so that it can be tested
// alone. Paths are UTF-8 on Windows and the system's own bytes elsewhere.
#pragma once

#include <lantern.h>

#include <string>
#include <vector>

namespace torchr {

struct LoadRequest {
  std::string lantern;
  std::string libtorch_folder;  // searched after lantern's own; may be empty
  std::string scratch_folder;   // for short-lived files
};

struct LoadFailure {
  std::string cause;    // a name that R/backend-load-errors.R explains
  std::string library;  // the one that is missing, damaged or in the way
  std::string detail;   // the system's own words, where it has any
};

struct Loaded {
  const lantern_api* api = nullptr;  // null on failure
  LoadFailure failure;
  std::vector<std::string> skipped;  // why a library that only the GPU needs was not preloaded
};

// Nothing is ever closed: libtorch registers itself in ways that cannot be undone.
Loaded load_lantern(const LoadRequest& request);

// The path of every library in this process.
std::vector<std::string> loaded_libraries();

}  // namespace torchr
