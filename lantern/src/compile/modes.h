// The settings that decide which operators a call runs.
#pragma once

#include <array>
#include <cstdint>

namespace lantern::compile {

using Modes = std::array<int64_t, 14>;

// Asking for the current GPU would start its driver.
Modes current_modes(bool uses_gpu);

}  // namespace lantern::compile
