// Enough declarations for a later libtorch's Interpreter.h to compile. It includes this header,
// which libtorch does not ship, in order to save a layer. lantern saves none.
#pragma once

// NOLINTBEGIN: the names are that library's.
#include <string>

namespace nlohmann {

struct json {
  json();
  template <typename T>
  explicit json(const T&);
  static json parse(const std::string&);
  std::string dump() const;
  template <typename T>
  T get() const;
};

}  // namespace nlohmann
// NOLINTEND
