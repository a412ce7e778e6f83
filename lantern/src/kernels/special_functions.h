// The lower tail of the normal distribution, and special functions that would lose a gradient.
#pragma once

namespace lantern {

// Called once, before any operator runs.
void mend_special_functions();

}  // namespace lantern
