// For over 25 points, libtorch gets squared distances as |a|^2 + |b|^2 - 2ab. That is fast, but
// cancels to nothing for points that are close together and far from the origin.
#pragma once

namespace lantern {

// Called once, before any operator runs.
void mend_distances();

}  // namespace lantern
