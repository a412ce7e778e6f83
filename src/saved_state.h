// An empty ALTREP vector in an external pointer's protected field, which gives R's serializer the
// object's state on demand. What is read back in its place is that state.
#pragma once

#include <R_ext/Rdynload.h>

#include "r_api.h"
// After R's types.
#include <R_ext/Altrep.h>

namespace torchr {

// Saved files name the class and the package.
inline R_altrep_class_t saved_state_class(const char* name, SEXP (*state_of)(SEXP), DllInfo* dll) {
  const R_altrep_class_t result = R_make_altraw_class(name, "torch", dll);
  R_set_altrep_Length_method(result, [](SEXP) -> R_xlen_t { return 0; });
  R_set_altvec_Dataptr_method(result, [](SEXP, Rboolean) -> void* {
    static Rbyte nothing = 0;
    return &nothing;
  });
  R_set_altrep_Serialized_state_method(result, state_of);
  R_set_altrep_Unserialize_method(result, [](SEXP, SEXP state) { return state; });
  return result;
}

}  // namespace torchr
