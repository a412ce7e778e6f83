// Tensors inside lists, at any depth. See R/tensor-nested.R.
#pragma once

#include "base/r_api.h"

namespace torchr {

SEXP tensors_within(SEXP x);

// With `is_one`, `tensors` is a list of the one value that takes every place.
SEXP with_tensors(SEXP x, SEXP tensors, bool is_one);

}  // namespace torchr
