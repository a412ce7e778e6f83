// What an operator's arguments tell about its results' values. See Note [Known ranges].
#pragma once

#include "checks/call.h"
#include "checks/range.h"

namespace lantern {

// Looked up once for each overload.
class RangeRules {
 public:
  using Rule = std::optional<Range> (*)(const Call&);

  // What before() found, while the arguments were still as they were given.
  struct Forecast {
    std::array<std::optional<Range>, 2> results;
    std::optional<Range> overwritten;
  };

  explicit RangeRules(const c10::FunctionSchema& schema);

  bool has_rule() const { return rules_[0] || rules_[1]; }

  // Also forgets the ranges of all that the call writes to.
  Forecast before(const Call& call) const;
  void after(const Forecast& forecast, const torch::jit::Stack& results) const;

 private:
  std::array<Rule, 2> rules_{};  // for the first two results
  std::vector<size_t> written_;  // positions of arguments
};

}  // namespace lantern
