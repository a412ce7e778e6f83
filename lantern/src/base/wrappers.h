// Note [Function transforms]
//
// vmap() and grad() are libtorch's own: each pushes a layer, and gives the function wrappers in
// place of its tensors. A wrapper has a shape and a dtype, but no memory:
//
//   x                    (256, 16)    a plain tensor
//   batched(x)           (16)         in vmap(): one sample, and every operator acts on all
//   tracked(batched(x))  (16)         in grad() within it: has a graph that ends with the layer
//
// In a layer that differentiates, every operator gives a wrapper, even at::empty(). So code that
// touches memory works on underlying(), and under an Untransformed.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/core/impl/LocalDispatchKeySet.h>

namespace lantern {

inline bool is_transforming() {
  return c10::impl::tls_is_dispatch_key_included(c10::DispatchKey::FuncTorchDynamicLayerFrontMode);
}

inline bool is_wrapper(const at::Tensor& tensor) {
  constexpr c10::DispatchKeySet kWrappers(
      {c10::DispatchKey::FuncTorchBatched, c10::DispatchKey::FuncTorchGradWrapper});
  return tensor.key_set().has_any(kWrappers);
}

// While one lives, operators pass through no layer, and must be given no wrapper.
struct Untransformed : c10::impl::ExcludeDispatchKeyGuard {
  Untransformed()
      : ExcludeDispatchKeyGuard(
            c10::DispatchKeySet({c10::DispatchKey::FuncTorchDynamicLayerFrontMode,
                                 c10::DispatchKey::FuncTorchDynamicLayerBackMode})) {}
};

// What one wrapper holds.
const at::Tensor& inside_of(const at::Tensor& wrapper);

// The plain tensor inside any wrappers. The dimensions of batches may be anywhere in it.
const at::Tensor& underlying(const at::Tensor& tensor);

// The same with those dimensions first, the outermost batch leading.
at::Tensor all_samples(const at::Tensor& tensor);

bool differs_by_sample(const at::Tensor& tensor);

// Whether any element is true, in any sample.
bool holds_anywhere(const at::Tensor& mask);

// Fails if a layer is on. `action` begins the message.
void refuse_in_transform(const char* action, const char* remedy = "Do that outside it.");

}  // namespace lantern
