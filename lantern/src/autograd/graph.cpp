// The extension "graph". See Note [Cycles through the graph] in the binding.
//
// The tensors that libtorch's own nodes save cannot be listed, and need not be: their history is
// that of the node's edges, unless they have changed since, and then the node refuses to run.

#include "autograd/graph.h"

#include <lantern_graph.h>
#include <torch/csrc/autograd/functions/accumulate_grad.h>
#include <torch/csrc/autograd/functions/tensor.h>

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "autograd/autograd.h"
#include "autograd/backward_end.h"
#include "autograd/host_callback.h"
#include "base/guarded.h"
#include "base/wrappers.h"

namespace lantern {
namespace {

namespace autograd = torch::autograd;

struct Roots {
  Roots() { hold_across_forks(mutex); }
  std::mutex mutex;
  std::unordered_set<const GraphRoot*> all;
};

// Never destroyed: a root may be released while the process exits.
Roots& roots() {
  static auto* const instance = new Roots;
  return *instance;
}

// Numbers the tensors and nodes that it meets, and lists the links between them.
class Walk {
 public:
  // Only a tensor that takes part in autograd leads anywhere.
  size_t start_at(const at::Tensor& tensor) {
    if (is_wrapper(tensor)) return place_of(tensor.unsafeGetTensorImpl(), tensor);
    const autograd::AutogradMeta* meta =
        tensor.defined() ? autograd::impl::get_autograd_meta(tensor) : nullptr;
    return meta ? place_of(meta, tensor) : kNowhere;
  }

  // Gives the number of places met so far.
  size_t finish() {
    while (!waiting_.empty()) {
      const auto [place, item] = std::move(waiting_.back());
      waiting_.pop_back();
      current_ = place;
      std::visit([this](const auto& each) { explore(each); }, item);
    }
    return places_.size();
  }

  static constexpr size_t kNowhere = SIZE_MAX;
  std::vector<lantern_link> links;

 private:
  using Item = std::variant<at::Tensor, autograd::Node*>;

  size_t place_of(const void* address, Item item) {
    const auto [found, is_new] = places_.try_emplace(address, places_.size());
    if (is_new) waiting_.emplace_back(found->second, std::move(item));
    return found->second;
  }

  void follow(const at::Tensor& tensor) {
    const size_t place = start_at(tensor);
    if (place != kNowhere) links.push_back({current_, place, nullptr});
  }

  void follow(const NodePointer& node) {
    if (node) links.push_back({current_, place_of(node.get(), node.get()), nullptr});
  }

  void follow(const HostCallback& callback) {
    links.push_back({current_, kNowhere, callback.payload()});
    for (const auto& saved : callback.saved) follow(at::Tensor(saved.lock()));
  }

  void follow(const std::vector<std::unique_ptr<autograd::FunctionPreHook>>& hooks) {
    if (const HostHooks* ours = HostHooks::among(hooks)) {
      for (const auto& [id, hook] : ours->by_id) follow(*hook.callback);
    }
  }

  // Not through grad_fn(), which may make a node or fail.
  void explore(const at::Tensor& tensor) {
    if (is_wrapper(tensor)) follow(inside_of(tensor));
    const autograd::AutogradMeta* meta = autograd::impl::get_autograd_meta(tensor);
    if (!meta) return;
    follow(meta->grad_fn_);
    follow(meta->grad_);
    follow(meta->hooks_);
    if (tensor.is_view()) follow(at::Tensor(tensor._base()));
  }

  void explore(autograd::Node* node) {
    if (const auto* leaf = dynamic_cast<autograd::AccumulateGrad*>(node)) {
      follow(leaf->variable);
      return;
    }
    for (const autograd::Edge& edge : node->next_edges()) follow(edge.function);
    follow(node->tensor_pre_hooks());
    if (const auto* store = dynamic_cast<autograd::CopySlices*>(node)) follow(store->fn);
    if (const HostCallback* callback = backward_of(*node)) follow(*callback);
  }

  std::unordered_map<const void*, size_t> places_;
  std::vector<std::pair<size_t, Item>> waiting_;
  size_t current_ = 0;
};

// The walk will not explore these places again, so their callbacks are left out.
void pass_over_roots(Walk& walk) {
  const std::lock_guard<std::mutex> lock(roots().mutex);
  for (const GraphRoot* root : roots().all) {
    for (const at::Tensor& tensor : root->tensors()) walk.start_at(tensor);
  }
  walk.finish();
  walk.links.clear();
}

void routes_find(lantern_tensors tensors, lantern_routes* routes) {
  *routes = {tensors.size, 0, nullptr};
  // The engine holds graphs of its own.
  if (BackwardEnd::is_pass_running()) return;

  Walk walk;
  pass_over_roots(walk);
  std::vector<size_t> starts(tensors.size);
  for (size_t i = 0; i < tensors.size; ++i) {
    starts[i] = walk.start_at(optional_tensor_of(tensors.items[i]));
  }
  const size_t place_count = walk.finish();

  // Going backwards from the callbacks leaves out all that leads to none.
  std::vector<lantern_link>& links = walk.links;
  const auto by_target = [](const lantern_link& a, const lantern_link& b) { return a.to < b.to; };
  std::sort(links.begin(), links.end(), by_target);
  std::vector<size_t> numbers(place_count, Walk::kNowhere);
  std::vector<size_t> waiting{Walk::kNowhere};
  std::vector<lantern_link> found;
  while (!waiting.empty()) {
    const lantern_link target{0, waiting.back(), nullptr};
    waiting.pop_back();
    const auto [first, last] = std::equal_range(links.begin(), links.end(), target, by_target);
    for (auto link = first; link != last; ++link) {
      if (numbers[link->from] == Walk::kNowhere) {
        numbers[link->from] = routes->place_count++;
        waiting.push_back(link->from);
      }
      found.push_back({numbers[link->from], link->payload ? 0 : numbers[link->to], link->payload});
    }
  }
  for (size_t i = 0; i < tensors.size; ++i) {
    if (starts[i] == Walk::kNowhere || numbers[starts[i]] == Walk::kNowhere) continue;
    found.push_back({i, numbers[starts[i]], nullptr});
  }

  auto* copy = new lantern_link[found.size()];
  std::copy(found.begin(), found.end(), copy);
  routes->links = copy;
  routes->link_count = found.size();
}

void routes_release(lantern_routes* routes) noexcept { delete[] std::exchange(*routes, {}).links; }

void leaf_untie(lantern_tensor tensor, int32_t* is_leaf) {
  const at::Tensor self = tensor_of(tensor);
  auto* view = self.is_view() ? autograd::impl::get_view_autograd_meta(self) : nullptr;
  // grad_fn() would fail for such a view once its base has changed.
  const bool is_untracked =
      view && view->get_creation_meta() == autograd::CreationMeta::NO_GRAD_MODE && !view->grad_fn_;
  *is_leaf = is_untracked || !self.grad_fn();
  if (!view || !*is_leaf) return;
  const bool requires_grad = view->requires_grad_;
  at::Tensor grad = std::move(view->grad_);
  auto hooks = std::move(view->hooks_);
  self.unsafeGetTensorImpl()->set_autograd_meta(nullptr);
  autograd::AutogradMeta& plain = *autograd::impl::materialize_autograd_meta(self);
  plain.requires_grad_ = requires_grad;
  plain.grad_ = std::move(grad);
  plain.hooks_ = std::move(hooks);
}

}  // namespace

GraphRoot::GraphRoot(Lister lister) : lister_(std::move(lister)) {
  const std::lock_guard<std::mutex> lock(roots().mutex);
  roots().all.insert(this);
}

GraphRoot::~GraphRoot() {
  const std::lock_guard<std::mutex> lock(roots().mutex);
  roots().all.erase(this);
}

const void* graph_table() noexcept {
  static constexpr lantern_graph_api kTable{Guarded<routes_find>::call, routes_release,
                                            Guarded<leaf_untie>::call};
  return &kTable;
}

}  // namespace lantern
