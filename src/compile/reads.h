// A tensor's values as an R vector that notes whether anything has looked at them. A function that
// only returns them can be replayed, and one that decides by them cannot.
#pragma once

#include <R_ext/Rdynload.h>

#include "base/r_api.h"

namespace torchr {

void start_reads(DllInfo* dll);

// `values` are what `reader(source)` gave. NULL if they are of a type that cannot be watched.
SEXP read_watch(SEXP values, SEXP source, SEXP reader);

bool is_unread(SEXP x);
SEXP source_of(SEXP x);
SEXP reader_of(SEXP x);

// Makes it an ordinary vector, and gives whether it was read.
bool read_settle(SEXP x);

}  // namespace torchr
