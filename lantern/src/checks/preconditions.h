// What libtorch's kernels assume and do not check. Breaking one of these crashes or hangs them.
#pragma once

#include <vector>

#include "checks/call.h"

namespace lantern {

// Looked up once for each overload. Most have none.
std::vector<Precondition> preconditions_of(const c10::FunctionSchema& schema);

// Whether it may look at the values of an argument of this dtype. A replay checks only those again.
bool reads_values(Precondition precondition, c10::ScalarType dtype);

// Whether it learns about the values on a GPU only through range_for_check().
bool needs_only_ranges(Precondition precondition);

void check_preconditions(const std::vector<Precondition>& preconditions, const Call& call);

}  // namespace lantern
