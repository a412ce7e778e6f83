#include "autograd/autograd.h"

#include <ATen/FuncTorchTLS.h>
#include <c10/core/AutogradState.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "autograd/backward_end.h"
#include "autograd/gradients.h"
#include "autograd/host_callback.h"
#include "base/deep_graphs.h"
#include "base/handles.h"
#include "base/value.h"
#include "base/wrappers.h"

struct lantern_node_s {
  lantern::NodePointer function;
};

namespace lantern {
namespace {

using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

variable_list list_of(lantern_tensors tensors, at::Tensor (*convert)(lantern_tensor) = tensor_of) {
  variable_list list;
  list.reserve(tensors.size);
  for (size_t i = 0; i < tensors.size; ++i) list.push_back(convert(tensors.items[i]));
  return list;
}

void hand_over_all(variable_list tensors, lantern_tensor* results) {
  for (size_t i = 0; i < tensors.size(); ++i) results[i] = hand_over(std::move(tensors[i]));
}

// A leaf keeps its hooks itself, and a computed tensor in its node.
HostHooks& hooks_of(const at::Tensor& tensor) {
  const NodePointer& node = tensor.grad_fn();
  auto& all = node ? node->tensor_pre_hooks()
                   : torch::autograd::impl::materialize_autograd_meta(tensor)->hooks_;
  if (HostHooks* found = HostHooks::among(all)) return *found;
  return static_cast<HostHooks&>(*all.emplace_back(std::make_unique<HostHooks>()));
}

// Keeps the engine off its device threads, so that callbacks run where the host can serve them.
class OnCallingThread {
 public:
  OnCallingThread() : before_(state().get_multithreading_enabled()) {
    state().set_multithreading_enabled(false);
  }
  OnCallingThread(const OnCallingThread&) = delete;
  OnCallingThread& operator=(const OnCallingThread&) = delete;
  ~OnCallingThread() { state().set_multithreading_enabled(before_); }

 private:
  static c10::AutogradState& state() { return c10::AutogradState::get_tls_state(); }
  bool before_;
};

// Past 60 nested passes the engine moves to a thread of its own.
class NestingLimit {
 public:
  NestingLimit() {
    if (depth() == kDeepest) {
      fail(LANTERN_ERROR_RUNTIME, "backward passes can nest only ", kDeepest, " deep");
    }
    ++depth();
  }
  NestingLimit(const NestingLimit&) = delete;
  NestingLimit& operator=(const NestingLimit&) = delete;
  ~NestingLimit() { --depth(); }

 private:
  static constexpr int kDeepest = 50;
  static int& depth() {
    thread_local int value = 0;
    return value;
  }
};

lantern_node handle_of(const NodePointer& function) {
  return function ? new lantern_node_s{function} : nullptr;
}

torch::autograd::Node& function_of(lantern_node node) {
  if (!node) fail(LANTERN_ERROR_VALUE, "the node is null");
  return *node->function;
}

}  // namespace

// The host has already run the forward pass; this only records it. Its name shows in `grad_fn`.
struct HostFunction : torch::autograd::Function<HostFunction> {
  static variable_list forward(AutogradContext* context, at::TensorList inputs,
                               const lantern_function_record* record,
                               const c10::intrusive_ptr<HostCallback>* callback,
                               const std::function<void()>* begin) {
    (*begin)();
    context->saved_data["callback"] = c10::IValue::make_capsule(*callback);
    context->saved_data["input_count"] = static_cast<int64_t>(inputs.size());
    context->save_for_backward(list_of(record->saved));
    context->mark_dirty(list_of(record->dirty));
    context->mark_non_differentiable(list_of(record->non_differentiable));
    return list_of(record->outputs);
  }

  static variable_list backward(AutogradContext* context, variable_list gradients) {
    const variable_list saved = context->get_saved_variables();
    gradients.insert(gradients.end(), saved.begin(), saved.end());
    const auto callback = c10::static_intrusive_pointer_cast<HostCallback>(
        context->saved_data["callback"].toCapsule());
    variable_list results = callback->call(gradients, context->saved_data["input_count"].toInt());
    results.resize(results.size() + 3);  // for the arguments that are no tensors
    return results;
  }
};

const HostCallback* backward_of(torch::autograd::Node& node) {
  auto* ours = dynamic_cast<torch::autograd::CppNode<HostFunction>*>(&node);
  if (!ours) return nullptr;
  return static_cast<const HostCallback*>(ours->ctx_.saved_data["callback"].toCapsule().get());
}

void backward(lantern_tensors roots, lantern_tensors gradients, lantern_tensors inputs,
              uint32_t flags, lantern_tensor* results) {
  const NestingLimit nesting;
  const OnCallingThread on_calling_thread;
  const variable_list outputs = list_of(roots);
  const variable_list seeds = list_of(gradients, optional_tensor_of);
  const bool retain = flags & LANTERN_BACKWARD_RETAIN_GRAPH;
  const bool create = flags & LANTERN_BACKWARD_CREATE_GRAPH;
  if (outputs.empty()) fail(LANTERN_ERROR_VALUE, "there is no tensor to differentiate");
  if (!results) {
    refuse_in_transform("`$backward()` cannot run", "Use `torch_grad()` there.");
    BackwardEnd::around(
        [&] { torch::autograd::backward(outputs, seeds, retain, create, list_of(inputs)); });
    return;
  }
  if (inputs.size == 0) fail(LANTERN_ERROR_VALUE, "there is no input to differentiate by");
  const bool allow_unused = flags & LANTERN_BACKWARD_ALLOW_UNUSED;
  variable_list found;
  BackwardEnd::around([&] {
    found = torch::autograd::grad(outputs, list_of(inputs), seeds, retain, create, allow_unused);
  });
  hand_over_all(std::move(found), results);
}

void hook_add(lantern_tensor tensor, lantern_callback hook, int64_t* id) {
  const auto callback = c10::make_intrusive<HostCallback>(hook);
  const at::Tensor self = tensor_of(tensor);
  if (!self.requires_grad()) {
    fail(LANTERN_ERROR_RUNTIME, "cannot register a hook on a tensor that doesn't require gradient");
  }
  static std::atomic<int64_t> last_id{0};
  *id = ++last_id;
  HostHooks& hooks = hooks_of(self);
  hooks.by_id.emplace(*id, HostHooks::Hook{static_cast<size_t>(self.output_nr()), callback});
}

void hook_remove(lantern_tensor tensor, int64_t id) { hooks_of(tensor_of(tensor)).by_id.erase(id); }

void function_record(const lantern_function_record* record, lantern_callback backward,
                     lantern_tensor* results) {
  const auto callback = c10::make_intrusive<HostCallback>(backward);
  for (const at::Tensor& saved : list_of(record->saved)) {
    callback->saved.emplace_back(saved.getIntrusivePtr());
  }
  const variable_list inputs = list_of(record->inputs);
  // libtorch refuses a function under a transform, as it would be recorded in the top layer only.
  // The host sees to the others.
  auto& layers = at::functorch::functorchTLSAccessor();
  auto hidden = std::move(layers);
  const std::function<void()> show_layers = [&] {
    if (hidden) layers = std::move(hidden);
  };
  const auto showing = c10::make_scope_exit(show_layers);
  hand_over_all(HostFunction::apply(at::TensorList(inputs), record, &callback, &show_layers),
                results);
}

void node_of(lantern_tensor tensor, lantern_node* node) {
  *node = handle_of(tensor_of(tensor).grad_fn());
}

void node_describe(lantern_node node, size_t* input_count, lantern_value* name) {
  *input_count = function_of(node).next_edges().size();
  *name = unbox(function_of(node).name());
}

void node_next(lantern_node node, size_t input, lantern_node* next) {
  *next = handle_of(function_of(node).next_edges().at(input).function);
}

void node_release(lantern_node node) noexcept {
  if (node) free_without_recursion(node->function.get());
  delete node;
}

}  // namespace lantern
