#include "autograd/gradients.h"

#include <ATen/TracerMode.h>
#include <ATen/ops/_foreach_zero.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>
#include <torch/csrc/autograd/variable.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#include "base/handles.h"
#include "base/weak_table.h"
#include "base/wrappers.h"

namespace lantern {
namespace {

using WeakTensor = c10::weak_intrusive_ptr<c10::TensorImpl, c10::UndefinedTensorImpl>;

// Never destroyed: tensors may be used while the process exits.
WeakTable<WeakTensor, std::monostate>& owed_zeros() {
  static auto* const table = new WeakTable<WeakTensor, std::monostate>;
  return *table;
}

// Whether new zeros would be like the gradient, and nothing else refers to it.
bool is_private(const at::Tensor& grad, const at::Tensor& tensor) {
  return grad.defined() && grad.use_count() == 1 && grad.layout() == at::kStrided &&
         grad.has_storage() && tensor.is_leaf() && tensor.layout() == at::kStrided &&
         grad.sizes() == tensor.sizes() && grad.dtype() == tensor.dtype() &&
         !torch::autograd::impl::post_acc_grad_hooks(tensor);
}

// The tensors whose gradients nobody could tell from new zeros. cuDNN puts all of an RNN's in one
// storage, so they are judged together.
std::vector<at::Tensor> with_replaceable_gradients(lantern_tensors tensors) {
  std::vector<at::Tensor> found;
  std::unordered_map<const void*, std::unordered_set<lantern_tensor>> owners;
  const auto storage_of = [](const at::Tensor& tensor) -> const c10::Storage& {
    return tensor.mutable_grad().storage();
  };
  for (size_t i = 0; i < tensors.size; ++i) {
    const at::Tensor tensor = tensor_of(tensors.items[i]);
    if (!is_private(tensor.mutable_grad(), tensor)) continue;
    found.push_back(tensor);
    owners[storage_of(tensor).unsafeGetStorageImpl()].insert(tensors.items[i]);
  }
  const auto has_other_users = [&](const at::Tensor& tensor) {
    const c10::Storage& storage = storage_of(tensor);
    return storage.use_count() != owners[storage.unsafeGetStorageImpl()].size();
  };
  found.erase(std::remove_if(found.begin(), found.end(), has_other_users), found.end());
  return found;
}

void zero_together(std::vector<at::Tensor> grads) {
  while (!grads.empty()) {
    const at::Tensor first = grads.front();
    const auto others = std::partition(grads.begin(), grads.end(), [&](const at::Tensor& grad) {
      return grad.device() == first.device() && grad.dtype() == first.dtype();
    });
    at::_foreach_zero_({grads.data(), static_cast<size_t>(others - grads.begin())});
    grads.erase(grads.begin(), others);
  }
}

}  // namespace

void pay_owed_zeros(const at::Tensor& tensor) {
  if (!owed_zeros().find(tensor.unsafeGetTensorImpl())) return;
  const c10::NoGradGuard no_grad;
  const at::tracer::impl::NoTracerDispatchMode no_trace;
  at::Tensor& grad = tensor.mutable_grad();
  if (!grad.defined()) grad = at::zeros_like(tensor);
  // As it would have become by being added to the zeros.
  if (grad.layout() != at::kStrided) grad = grad.to_dense();
  owed_zeros().take(tensor.unsafeGetTensorImpl());
}

at::Tensor gradient_of(const at::Tensor& tensor) {
  pay_owed_zeros(tensor);
  // grad() would warn about a tensor that is not a leaf.
  return tensor.is_leaf() || tensor.retains_grad() ? tensor.grad() : at::Tensor();
}

void check_gradient_matches(const at::Tensor& grad, const at::Tensor& like) {
  if (grad.sizes() != like.sizes() || grad.scalar_type() != like.scalar_type() ||
      grad.device() != like.device()) {
    fail(LANTERN_ERROR_VALUE, "the gradient must be ", like.scalar_type(), like.sizes(), " on ",
         like.device(), ", not ", grad.scalar_type(), grad.sizes(), " on ", grad.device());
  }
}

void grad_set(lantern_tensor tensor, lantern_tensor grad) {
  refuse_in_transform("`$grad` cannot be changed");
  const at::Tensor self = tensor_of(tensor);
  const at::Tensor value = optional_tensor_of(grad);
  if (value.is_same(self)) fail(LANTERN_ERROR_VALUE, "a tensor cannot be its own gradient");
  if (value.defined()) check_gradient_matches(value, self);
  owed_zeros().take(impl_of(tensor));
  self.mutable_grad() = value;
}

void drop_frozen_gradients(lantern_tensors tensors) {
  for (size_t i = 0; i < tensors.size; ++i) {
    if (!tensor_of(tensors.items[i]).requires_grad()) grad_set(tensors.items[i], nullptr);
  }
}

void grad_zero(lantern_tensors tensors, int32_t drop) {
  refuse_in_transform("`$grad` cannot be changed");
  if (drop) {
    for (size_t i = 0; i < tensors.size; ++i) grad_set(tensors.items[i], nullptr);
    return;
  }
  drop_frozen_gradients(tensors);
  for (const at::Tensor& tensor : with_replaceable_gradients(tensors)) {
    owed_zeros().set(WeakTensor(tensor.getIntrusivePtr()), {});
    tensor.mutable_grad().reset();
  }
  std::vector<at::Tensor> shared;
  for (size_t i = 0; i < tensors.size; ++i) {
    const at::Tensor tensor = tensor_of(tensors.items[i]);
    at::Tensor& grad = tensor.mutable_grad();
    if (!grad.defined()) continue;
    if (grad.requires_grad()) grad = grad.detach();
    if (grad.is_cuda() && grad.layout() == at::kStrided) {
      shared.push_back(grad);
    } else {
      grad.zero_();
    }
  }
  zero_together(std::move(shared));
}

}  // namespace lantern
