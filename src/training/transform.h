// The layers of function transforms. See R/grad-layers.R.
#pragma once

#include "base/r_api.h"

namespace torchr {

bool is_transforming();

void layer_push(int kind, double batch_size, int randomness);

// The layer's tensors that R still has become what they stand for, but for those in `kept`. A
// batch's stand for no one tensor, so using them is an error from now on.
void layer_pop(SEXP kept);

void layer_suspend();
void layer_resume();

// Each of these takes and gives a list of tensors. One that the layer did not wrap gives NULL.
SEXP layer_wrap(SEXP tensors, bool are_variables);
SEXP layer_unwrap(SEXP tensors);

SEXP tensor_samples(SEXP x);

// The size of the largest gradient in its graph, and whether R would see one.
SEXP graph_summary(SEXP x);

}  // namespace torchr
