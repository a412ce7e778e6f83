// Features that have a table of their own, so that each can grow, or be absent, by itself.
#pragma once

#include <cstdint>

namespace lantern {

const void* extension(const char* name, uint32_t version) noexcept;

}  // namespace lantern
