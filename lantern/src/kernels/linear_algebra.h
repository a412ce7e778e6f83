// Least squares, pseudoinverses and Kronecker products, for matrices on which libtorch fails.
#pragma once

namespace lantern {

// Called once, before any operator runs.
void mend_linear_algebra();

}  // namespace lantern
