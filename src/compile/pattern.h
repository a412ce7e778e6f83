// An R value with its tensors left out. It says whether another value is the same but for those,
// and it can be filled with others.
#pragma once

#include <vector>

#include "base/boundary.h"

namespace torchr {

class Pattern {
 public:
  enum Use : uint8_t {
    kToMatch,
    kToMatchAnyNumbers,
    kToFill,  // from a function's result, which may hold tensors' values that it has not read
  };

  // Adds the tensors that it leaves out to `tensors`. What it refers to lives as long as `keeper`,
  // an external pointer. A null `value` stands for a variable that does not exist.
  Pattern(SEXP value, Use use, SEXP keeper, std::vector<SEXP>& tensors);

  // Adds those of `value` to `tensors`.
  bool matches(SEXP value, std::vector<SEXP>& tensors) const;

  // Takes what it needs of `tensors`, from `next` on.
  SEXP filled(SEXP tensors, R_xlen_t& next) const;

 private:
  enum Kind : uint8_t { kAbsent, kValue, kAnyNumbers, kTensor, kList, kRead };

  Kind kind_;
  // For a tensor or a list, an empty list with its attributes. For a read, the function that reads.
  SEXP value_ = R_NilValue;
  std::vector<Pattern> items_;
};

SEXP kept_by(SEXP keeper, SEXP value);

}  // namespace torchr
