// The way back to R. It lets go of what was waiting for that, and turns an exception into a
// condition once no C++ frame is left to skip.
#pragma once

#include "base/boundary.h"
#include "lifetime/watched.h"

namespace torchr {

void capture_exception() noexcept;
[[noreturn]] void raise_captured();
SEXP return_to_r(SEXP result);

// If set, it runs on each return. It may run R code, and so may jump.
extern void (*on_return_to_r)();

// Wraps the body of every routine that R calls.
template <typename Body>
SEXP guarded(Body body) {
  SEXP result = nullptr;
  try {
    settle_watched();
    result = body();
  } catch (...) {
    capture_exception();
  }
  if (!result) raise_captured();
  return return_to_r(result);
}

}  // namespace torchr
