// Entries that a Recorder cannot follow from the dispatcher have a second version here, in a table
// that the host uses only while it records. So recording adds nothing to an ordinary call.
#pragma once

#include <lantern.h>

namespace lantern::compile {

// Called once, with the table whose other entries it shares.
void make_recording_table(const lantern_api& shared);
const lantern_api& recording_table();

}  // namespace lantern::compile
