// Note [Exact numbers]
//
// R's `2` is a double. Beside an integer tensor libtorch would compute with it in float32, which
// holds whole numbers only up to 2^24. So where an operator's result is whole or logical, a whole
// double goes as an integer. A number that the tensor's dtype cannot hold would wrap round, so then
// the computation is done in a wider one. `+`, `-`, `*` and `^` are not among these operators:
// their result is promised to be floating.
//
// Some operators have constants, such as `alpha`, which libtorch casts to the dtype of the tensors.
// A fraction there would be lost among integers, so it makes the computation floating.
#pragma once

#include "tensor/convert.h"

namespace torchr {

// What an operator does with R's numbers beside an integer tensor.
enum class Exactness : uint8_t {
  kNone,
  kAlways,   // others than the tensor can hold go as float64
  kWidens,   // a large one makes the result int64
  kDivides,  // the same, but the double 0 stays one, to give Inf or NaN as in R
  kWraps,    // a large one wraps round, as an R integer does here
  kMatches,  // they take the tensor's dtype, a floating one too
  kNears,    // the same, but an integer tensor becomes float64
};

Exactness exactness_of(const lantern_operator& op);

// Whether the parameter takes values, as opposed to positions or settings.
bool is_operand(const lantern_parameter& parameter);

// Whether the parameter is an operand that has no say in libtorch's choice of a dtype.
bool is_constant(const lantern_operator& op, const lantern_parameter& parameter);

// The first of `dtype`, int64 and float64 that holds the R numbers in `value`, which may be a list.
int32_t dtype_holding(SEXP value, int32_t dtype);

inline bool is_double(SEXP value) { return TYPEOF(value) == REALSXP && !is_integer64(value); }

bool has_double_zero(SEXP value);

}  // namespace torchr
