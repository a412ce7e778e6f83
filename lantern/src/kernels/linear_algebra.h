// Least squares and pseudoinverses that are right for a matrix without full rank.
#pragma once

namespace lantern {

// Called once, before any operator runs.
void mend_linear_algebra();

}  // namespace lantern
