// The extension "transform". See Note [Function transforms].
#pragma once

namespace lantern::transform {

const void* table() noexcept;

}  // namespace lantern::transform
