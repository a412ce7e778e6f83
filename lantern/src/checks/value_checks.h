// The indices and probabilities that a GPU's kernel would assert on. See Note [Known ranges].
#pragma once

#include "checks/call.h"
#include "checks/range.h"

namespace lantern {

// Null if the operator needs none.
Precondition value_check_of(const c10::FunctionSchema& schema);

// False for a precondition that is not one of these. `is_whole` is about the argument's dtype.
bool value_check_reads(Precondition check, bool is_whole);

// Whether it is one of these, and computes nothing from its arguments.
bool is_check_of_ranges(Precondition check);

// Whether no value is NaN or outside the bounds.
bool is_within(const at::Tensor& tensor, int64_t lowest, int64_t highest);
void check_bounds(const at::Tensor& tensor, int64_t lowest, int64_t highest);

// Fails unless each of `positions` is one of `size` along `dim`, from its start or from its end.
// Says whether any may be negative.
bool check_positions(const at::Tensor& positions, int64_t dim, int64_t size);

}  // namespace lantern
