// Reading and writing a tensor through a list of indices.
#pragma once

#include <ATen/core/Tensor.h>
#include <lantern.h>

#include "checks/range.h"

namespace lantern {

void tensor_from_one_based(lantern_tensor positions, lantern_tensor* shifted);
// Its two halves on a GPU. The first fails if a position is 0, and the second checks nothing.
Range range_from_one_based(const at::Tensor& positions);
at::Tensor any_from_one_based(const at::Tensor& positions);

void tensor_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                  lantern_tensor* result);
void tensor_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                      lantern_tensor value);

}  // namespace lantern
