#include "base/deep_graphs.h"

#include <torch/csrc/autograd/function.h>

#include <memory>
#include <new>
#include <utility>

#include "base/wrappers.h"

namespace lantern {
namespace {

namespace autograd = torch::autograd;

// Recursion to this depth takes tens of KB of stack.
constexpr uint64_t kShallow = 256;

class Dismantler final : public autograd::FunctionPreHook {
 public:
  explicit Dismantler(autograd::edge_list& edges) : edges_(edges) {}
  Dismantler(const Dismantler&) = delete;
  Dismantler& operator=(const Dismantler&) = delete;

  // Each node loses its edges before it dies.
  ~Dismantler() override {
    autograd::edge_list waiting = std::move(edges_);
    while (!waiting.empty()) {
      const auto node = std::move(waiting.back().function);
      waiting.pop_back();
      if (node.use_count() != 1) continue;
      for (autograd::Edge& edge : std::exchange(node->next_edges(), {})) {
        waiting.push_back(std::move(edge));
      }
    }
  }

  autograd::variable_list operator()(const autograd::variable_list& gradients) override {
    return gradients;
  }

 private:
  autograd::edge_list& edges_;
};

}  // namespace

void free_without_recursion(autograd::Node* node) noexcept {
  if (!node || node->topological_nr() < kShallow) return;
  auto& hooks = node->pre_hooks();
  if (!hooks.empty() && dynamic_cast<Dismantler*>(hooks.back().get())) return;
  // The edges outlast the hooks only as long as libtorch declares them first.
  if (static_cast<void*>(&node->next_edges()) > static_cast<void*>(&hooks)) return;
  try {
    hooks.reserve(hooks.size() + 1);
    node->add_pre_hook(std::make_unique<Dismantler>(node->next_edges()));
  } catch (const std::bad_alloc&) {
    return;
  }
}

void free_without_recursion(const at::Tensor& tensor) noexcept {
  if (is_wrapper(tensor)) free_without_recursion(inside_of(tensor));
  if (!tensor.defined() || !tensor.unsafeGetTensorImpl()->autograd_meta()) return;
  free_without_recursion(autograd::impl::grad_fn_unsafe(tensor));
  if (tensor.is_view()) free_without_recursion(at::Tensor(tensor._base()));
}

}  // namespace lantern
