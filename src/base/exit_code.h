// The code that a frame of R runs when it exits.
#pragma once

#include "base/r_api.h"

namespace torchr {

// Puts `code` first, twice: see Note [Restoring a state]. R's way to another frame's on.exit(),
// do.call(), takes ten times as long. Not guarded: it throws nothing, and may jump.
SEXP prepend_exit_code(SEXP code, SEXP frame);

}  // namespace torchr
