// Releasing tensors before R's collector does: at the user's word, or once a temporary is spent.
#pragma once

#include "r_api.h"

namespace torchr {

// Whether `x` is a large tensor to which R has one reference at most. R's own arithmetic
// overwrites a vector on the same evidence.
bool is_large_temporary(SEXP x);

// For an argument of the running R function, which must not use it again.
void release_if_temporary(SEXP argument, SEXP result);

// The tensors of any size that only `list`, or a list inside it, refers to. R's counts never fall
// for a list that has become garbage, so they are found before they are used.
SEXP temporaries_in(SEXP list);
void release_temporaries(SEXP temporaries);

// A method may be kept and called again, so its receiver is spent only if the method is too.
void watch_method(SEXP method, SEXP env);
void release_receiver_if_temporary(SEXP receiver, SEXP frame, SEXP result);

void tensor_free(SEXP x);
bool tensor_is_freed(SEXP x);  // in tensor.cpp

double scope_start();
// Whether R holds a tensor made since `start` that is not among `kept`.
bool scope_has_leftovers(double start, SEXP kept);

}  // namespace torchr
