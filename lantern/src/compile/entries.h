#pragma once

namespace lantern {

// The table of lantern_compile.h.
const void* compile_table() noexcept;

}  // namespace lantern
