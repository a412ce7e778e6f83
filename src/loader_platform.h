// What each platform's part of the loader supplies, and the little that they share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loader.h"

namespace torchr {

using GetApi = decltype(&lantern_get_api);

// Gives null if the library has no lantern_get_api. Throws LoadFailure.
GetApi open_lantern(const LoadRequest& request, std::vector<std::string>& skipped);

inline bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace torchr
