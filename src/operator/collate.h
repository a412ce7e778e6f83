#pragma once

#include "base/r_api.h"

namespace torchr {

// The same rows of each of a list of tensors. `offsets` count from 0.
SEXP select_rows(SEXP tensors, SEXP offsets);

// The batch, if the items are like tensors or like lists of them. Otherwise NULL.
SEXP collate_plain(SEXP items);

}  // namespace torchr
