// Note [Zeros that are owed]
//
// Zeroing a gradient and then adding to it takes two kernels, and holds its memory through the
// forward pass. So a gradient that nothing else refers to is dropped instead, and the backward pass
// assigns the next one. Whoever looks before then gets the zeros:
//
//   grad_zero(p)       p.grad() is undefined, and p is noted
//   gradient_of(p)     makes the zeros, unless a backward pass has come in between
//
// So lantern must read a gradient through gradient_of(), never through grad().
#pragma once

#include <ATen/core/Tensor.h>
#include <lantern.h>

namespace lantern {

void pay_owed_zeros(const at::Tensor& tensor);

// Undefined if the tensor has no gradient.
at::Tensor gradient_of(const at::Tensor& tensor);

// Kernels trust that a gradient matches its tensor.
void check_gradient_matches(const at::Tensor& grad, const at::Tensor& like);

void grad_set(lantern_tensor tensor, lantern_tensor grad);
// With zeros for a gradient, momentum and weight decay would go on moving a frozen parameter.
void drop_frozen_gradients(lantern_tensors tensors);
void grad_zero(lantern_tensors tensors, int32_t drop);

}  // namespace lantern
