// What R/compile-*.R calls.
#pragma once

#include "base/r_api.h"

namespace torchr {

// Calls the function `fn`, whose frame is `frame`, through the recordings that `holder` has. It
// gives a list of the result and its visibility, FALSE if R must make the call, or NULL if no
// recording is for such a call.
SEXP replay(SEXP holder, SEXP fn, SEXP frame);

SEXP recording_new(SEXP arguments, SEXP watches);
int recording_compare(SEXP recording, SEXP arguments, bool is_after_call);
void recording_begin(SEXP recording);
// Gives whether there is a program.
bool recording_finish(SEXP recording, SEXP result, bool is_visible, SEXP repeats,
                      bool catches_errors);
void recording_drop(SEXP recording);
void recording_end();

bool record_bounds(SEXP x, double lowest, double highest);
void record_pause(int purpose, SEXP tensors);
void record_resume();

}  // namespace torchr
