#pragma once

#include <ATen/core/Tensor.h>

namespace lantern {

// `target.copy_(source)`, but quick where one is row-major and the other column-major.
void copy_across_orders(const at::Tensor& target, const at::Tensor& source);

}  // namespace lantern
