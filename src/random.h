// Random number generators.
#pragma once

#include <R_ext/Rdynload.h>

#include "boundary.h"

namespace torchr {

void start_generators(DllInfo* dll);

bool is_generator(SEXP x);
lantern_generator generator_of(SEXP x, const char* argument);

// What stands in for `generator = NULL` under the option torch.old_seed_behavior, or null.
lantern_generator implicit_generator();

}  // namespace torchr
