// MKL leaves the AVX-512 of AMD's processors unused, and oneDNN does not. So on those processors
// large products of float32 matrices go to oneDNN.
#pragma once

#include <cstdint>

namespace lantern {

void speed_up_large_products();

// For mm() and addmm() of float32 matrices on the CPU. Their `out` forms stay with MKL.
bool is_product_for_onednn(int64_t rows, int64_t inner, int64_t columns);

}  // namespace lantern
