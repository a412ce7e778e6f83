#pragma once

namespace lantern {

// Call once, before any tensor is copied.
void mend_copies_of_lazy_signs();

}  // namespace lantern
