// The record of an ordinary tensor as one raw vector: a heading, a zero byte and the row-major
// values. docs/file-format.md has the format.
//
// R's serializer looks up each vector that it writes in a table of fixed size, which grows slow
// with the number of tensors. A record that is a list would make that several times worse.
#pragma once

#include "base/boundary.h"

namespace torchr {

// 0 for a tensor that needs a record with parts or names. This copies no values.
R_xlen_t dense_record_length(lantern_tensor tensor);

SEXP dense_record(lantern_tensor tensor);

}  // namespace torchr
