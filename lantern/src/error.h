#pragma once

#include <c10/util/StringUtil.h>
#include <lantern.h>

#include <stdexcept>
#include <string>

namespace lantern {

class Failure : public std::runtime_error {
 public:
  Failure(int32_t kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  int32_t kind() const { return kind_; }

 private:
  int32_t kind_;
};

template <typename... Parts>
[[noreturn]] void fail(int32_t kind, const Parts&... parts) {
  throw Failure(kind, c10::str(parts...));
}

}  // namespace lantern
