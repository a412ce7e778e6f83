#include "base/wrappers.h"

#include <ATen/functorch/BatchedTensorImpl.h>
#include <ATen/functorch/TensorWrapper.h>

#include "base/error.h"

namespace lantern {

using at::functorch::maybeGetBatchedImpl;

const at::Tensor& inside_of(const at::Tensor& wrapper) {
  if (const auto* batched = maybeGetBatchedImpl(wrapper)) return batched->value();
  return at::functorch::maybeGetTensorWrapper(wrapper)->value();
}

const at::Tensor& underlying(const at::Tensor& tensor) {
  const at::Tensor* inner = &tensor;
  while (is_wrapper(*inner)) inner = &inside_of(*inner);
  return *inner;
}

at::Tensor all_samples(const at::Tensor& tensor) {
  if (!is_wrapper(tensor)) return tensor;
  const at::Tensor& inside = inside_of(tensor);
  at::Tensor all = all_samples(inside);
  const auto* batched = maybeGetBatchedImpl(tensor);
  if (!batched) return all;
  const int64_t outer = all.dim() - inside.dim();
  const Untransformed untransformed;
  return all.movedim(outer + batched->bdim(), outer);
}

bool differs_by_sample(const at::Tensor& tensor) {
  return is_wrapper(tensor) && underlying(tensor).dim() > tensor.dim();
}

bool holds_anywhere(const at::Tensor& mask) {
  const Untransformed untransformed;
  return underlying(mask).any().item<bool>();
}

void refuse_in_transform(const char* action, const char* remedy) {
  if (!is_transforming()) return;
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, action, " inside `torch_vmap()`, `torch_grad()` or another ",
       "function transform. ", remedy);
}

}  // namespace lantern
