// Operators for which libtorch gives Inf or NaN where the result is neither, or is the other.
#pragma once

namespace lantern {

// Called once, before any operator runs.
void mend_extreme_values();

}  // namespace lantern
