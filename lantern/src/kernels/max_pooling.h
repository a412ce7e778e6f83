// libtorch's max pooling of contiguous images takes a branch for each pixel, which the processor
// cannot predict. This gives the same values and positions without one.
#pragma once

namespace lantern {

void speed_up_max_pooling();

}  // namespace lantern
