#include "transform/entries.h"

#include <ATen/functorch/BatchedFallback.h>
#include <ATen/functorch/BatchedTensorImpl.h>
#include <ATen/functorch/DynamicLayer.h>
#include <ATen/functorch/TensorWrapper.h>
#include <c10/core/AutogradState.h>
#include <c10/util/ScopeExit.h>
#include <lantern_transform.h>
#include <torch/csrc/autograd/functions/accumulate_grad.h>

#include <unordered_set>
#include <vector>

#include "autograd/autograd.h"
#include "base/guarded.h"
#include "base/wrappers.h"
#include "transform/missing_rules.h"

namespace lantern::transform {
namespace {

namespace autograd = torch::autograd;
namespace functorch = at::functorch;
using functorch::TransformType;

thread_local std::vector<functorch::DynamicLayer> suspended;

// All forward layers share one level of tangents, each on its own wrappers.
thread_local int forward_layers = 0;

const functorch::DynamicLayer& top() {
  if (!is_transforming()) fail(LANTERN_ERROR_RUNTIME, "there is no layer");
  return functorch::getDynamicLayerStack().back();
}

void push_batch(const lantern_layer& layer) {
  static_assert(static_cast<int>(functorch::RandomnessType::Different) == LANTERN_RANDOM_DIFFERENT);
  if (layer.batch_size < 0 || layer.randomness < 0 || layer.randomness > LANTERN_RANDOM_DIFFERENT) {
    fail(LANTERN_ERROR_VALUE, "the batch has a wrong size or randomness");
  }
  functorch::initAndPushDynamicLayer(TransformType::Vmap, layer.batch_size,
                                     static_cast<functorch::RandomnessType>(layer.randomness));
}

void layer_push(const lantern_layer* layer) {
  [[maybe_unused]] static const bool is_ready = [] {
    add_missing_rules();
    // An operator with no rule runs for each sample in turn, which the manual says once.
    functorch::setVmapFallbackWarningEnabled(false);
    return true;
  }();
  constexpr size_t kMostLayers = 32;
  if (functorch::getDynamicLayerStack().size() == kMostLayers) {
    fail(LANTERN_ERROR_VALUE, "Function transforms can nest only ", kMostLayers, " deep.");
  }
  if (layer->kind == LANTERN_LAYER_BATCH) {
    push_batch(*layer);
  } else if (layer->kind == LANTERN_LAYER_REVERSE) {
    functorch::initAndPushDynamicLayer(TransformType::Grad, {}, {}, c10::GradMode::is_enabled());
  } else if (layer->kind == LANTERN_LAYER_FORWARD) {
    if (forward_layers == 0) autograd::ForwardADLevel::get_next_idx();
    ++forward_layers;
    const bool is_on_below = c10::AutogradState::get_tls_state().get_fw_grad_mode();
    functorch::initAndPushDynamicLayer(TransformType::Jvp, {}, {}, {}, is_on_below);
  } else {
    fail(LANTERN_ERROR_VALUE, "there is no kind of layer with code ", layer->kind);
  }
}

void layer_pop() {
  if (top().key() == TransformType::Jvp && --forward_layers == 0) {
    autograd::ForwardADLevel::release_idx(0);
  }
  functorch::popDynamicLayerAndDeleteMetadata();
}

void layer_suspend() {
  suspended.push_back(top());
  functorch::popDynamicLayer();
}

void layer_resume() {
  if (suspended.empty()) fail(LANTERN_ERROR_RUNTIME, "no layer is suspended");
  functorch::pushDynamicLayer(std::move(suspended.back()));
  suspended.pop_back();
}

int32_t is_wrapped(lantern_tensor handle) noexcept {
  const at::Tensor tensor = optional_tensor_of(handle);
  if (!is_transforming() || !is_wrapper(tensor)) return 0;
  const auto level = static_cast<int64_t>(functorch::getDynamicLayerStack().size());
  const auto* batched = functorch::maybeGetBatchedImpl(tensor);
  return batched ? batched->level() == level
                 : functorch::maybeGetTensorWrapper(tensor)->level() == level;
}

void wrap(lantern_tensor handle, int32_t is_variable, lantern_tensor* wrapper) {
  at::Tensor tensor = tensor_of(handle);
  while (functorch::isDeadTensorWrapper(tensor)) tensor = functorch::unwrapIfDead(tensor);
  if (tensor.layout() != at::kStrided || tensor.is_quantized() || tensor.is_nested()) {
    fail(LANTERN_ERROR_TYPE, "A function transform needs dense tensors. Call `$to_dense()` first.");
  }
  if (is_wrapped(lend(tensor))) fail(LANTERN_ERROR_VALUE, "the tensor is in this layer already");
  const functorch::DynamicLayer& layer = top();
  if (layer.key() == TransformType::Vmap) {
    if (tensor.dim() == 0 || tensor.size(0) != layer.batchSize()) {
      fail(LANTERN_ERROR_VALUE, "the tensor's first dimension is not the batch");
    }
    *wrapper = hand_over(functorch::makeBatched(tensor, int64_t{0}, layer.layerId()));
    return;
  }
  at::Tensor tracked = functorch::makeTensorWrapper(tensor, layer.layerId());
  if (is_variable) tracked.set_requires_grad(true);
  *wrapper = hand_over(std::move(tracked));
}

void unwrap(lantern_tensor handle, int32_t as_view, lantern_tensor* result) {
  if (!is_wrapped(handle)) fail(LANTERN_ERROR_VALUE, "the tensor is not in this layer");
  const at::Tensor wrapper = tensor_of(handle);
  at::Tensor tensor = inside_of(wrapper);
  layer_suspend();
  const auto resuming = c10::make_scope_exit(layer_resume);
  const c10::AutoGradMode keeping_history(true);
  const auto* batched = functorch::maybeGetBatchedImpl(wrapper);
  if (batched && batched->bdim() != 0) tensor = tensor.movedim(batched->bdim(), 0);
  // Forward derivatives stand for zeros by tensors that cannot be changed.
  if (underlying(tensor)._is_zerotensor()) tensor = tensor.clone();
  *result = hand_over(as_view ? tensor.alias() : std::move(tensor));
}

void samples(lantern_tensor tensor, lantern_tensor* all) {
  const Untransformed untransformed;
  *all = hand_over(all_samples(tensor_of(tensor)).detach());
}

bool is_watched(autograd::Node& node) {
  const auto* leaf = dynamic_cast<autograd::AccumulateGrad*>(&node);
  const HostHooks* hooks =
      HostHooks::among(leaf ? autograd::impl::hooks(leaf->variable) : node.tensor_pre_hooks());
  return (hooks && !hooks->by_id.empty()) || backward_of(node) ||
         !node.retains_grad_hooks().empty();
}

void summarize_graph(lantern_tensor root, lantern_graph_summary* summary) {
  *summary = {};
  const autograd::Edge first = autograd::impl::gradient_edge(tensor_of(root));
  std::unordered_set<const autograd::Node*> seen;
  for (std::vector<const autograd::Edge*> waiting{&first}; !waiting.empty();) {
    const autograd::Edge& edge = *waiting.back();
    waiting.pop_back();
    if (!edge.is_valid()) continue;
    const auto& gradient = edge.function->input_metadata(edge.input_nr);
    if (!gradient.is_nested_tensor()) {
      int64_t size = 1;
      for (const c10::SymInt& each : gradient.shape_as_dim_vector()) size *= each.expect_int();
      summary->largest_gradient = std::max(summary->largest_gradient, size);
    }
    if (!seen.insert(edge.function.get()).second) continue;
    summary->is_watched = summary->is_watched || is_watched(*edge.function);
    for (const autograd::Edge& next : edge.function->next_edges()) waiting.push_back(&next);
  }
}

}  // namespace

const void* table() noexcept {
  static constexpr lantern_transform_api kTable{
      Guarded<layer_push>::call,   Guarded<layer_pop>::call, Guarded<layer_suspend>::call,
      Guarded<layer_resume>::call, Guarded<wrap>::call,      is_wrapped,
      Guarded<unwrap>::call,       Guarded<samples>::call,   Guarded<summarize_graph>::call};
  return &kTable;
}

}  // namespace lantern::transform
