#include "compile/derivative.h"

#include <ATen/ops/ones_like.h>
#include <ATen/ops/where.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/functions/accumulate_grad.h>
#include <torch/csrc/autograd/functions/tensor.h>
#include <torch/csrc/autograd/saved_variable.h>

#include <map>
#include <unordered_set>

#include "autograd/autograd.h"
#include "base/recording.h"

namespace lantern::compile {
namespace {

namespace autograd = torch::autograd;
using autograd::Edge;

// While it lives, the roots' graph ends at new leaves in the place of the inputs. So a backward
// pass runs none of the inputs' hooks and nothing of their histories.
class CutGraph {
 public:
  CutGraph(Recorder& recorder, const std::vector<at::Tensor>& roots) {
    const Unrecorded unrecorded;
    std::map<std::pair<const autograd::Node*, uint32_t>, size_t> numbers;
    for (size_t i = 0; i < recorder.given_count; ++i) {
      const at::Tensor& tensor = recorder.inputs[i].tensor;
      if (!tensor.defined() || !tensor.requires_grad()) continue;
      const Edge& edge = held_.emplace_back(autograd::impl::gradient_edge(tensor));
      numbers.try_emplace({edge.function.get(), edge.input_nr}, i);
    }
    std::vector<Edge> starts;
    for (const at::Tensor& root : roots) starts.push_back(autograd::impl::gradient_edge(root));
    std::vector<Edge*> pointers;
    for (Edge& start : starts) pointers.push_back(&start);

    for (Edge* edge : edges_to_older(pointers, recorder.first_node)) {
      const auto input = numbers.find({edge->function.get(), edge->input_nr});
      const bool is_root = std::count(pointers.begin(), pointers.end(), edge) > 0;
      if (input != numbers.end() && !is_root) {
        at::Tensor& leaf = leaves[input->second];
        if (!leaf.defined()) leaf = recorder.inputs[input->second].tensor.detach().requires_grad_();
        cuts_.emplace_back(edge, std::exchange(*edge, autograd::impl::gradient_edge(leaf)));
      } else if (is_root || !dynamic_cast<autograd::AccumulateGrad*>(edge->function.get())) {
        recorder.refuse("returns a tensor that needs a gradient and that it has not computed");
      }
    }
  }
  CutGraph(const CutGraph&) = delete;
  CutGraph& operator=(const CutGraph&) = delete;
  ~CutGraph() {
    for (auto& [place, edge] : cuts_) *place = std::move(edge);
  }

  std::map<size_t, at::Tensor> leaves;  // by input

 private:
  std::vector<Edge> held_;
  std::vector<std::pair<Edge*, Edge>> cuts_;
};

// A node such as that of floor() gives zeros whatever it gets. While this lives, they are computed
// from what it gets, so that the tape shows from which roots they come. See drop_absent().
class TracedZeros {
 public:
  TracedZeros(Recorder& recorder, const std::vector<at::Tensor>& roots) {
    std::vector<autograd::Node*> waiting;
    for (const at::Tensor& root : roots) waiting.push_back(root.grad_fn().get());
    while (roots.size() > 1 && !waiting.empty()) {
      autograd::Node* node = waiting.back();
      waiting.pop_back();
      if (!node || node->num_outputs() == 0 || keys_.count(node) > 0) continue;
      keys_[node] = node->add_post_hook(std::make_unique<Hook>(recorder));
      for (const Edge& next : node->next_edges()) waiting.push_back(next.function.get());
    }
  }
  TracedZeros(const TracedZeros&) = delete;
  TracedZeros& operator=(const TracedZeros&) = delete;
  ~TracedZeros() {
    for (const auto& [node, key] : keys_) node->del_post_hook(key);
  }

 private:
  struct Hook final : autograd::FunctionPostHook {
    explicit Hook(Recorder& own) : recorder(own) {}

    autograd::variable_list operator()(const autograd::variable_list& found,
                                       const autograd::variable_list& given) override {
      autograd::variable_list traced = found;
      for (at::Tensor& zeros : traced) {
        if (!recorder.is_constant(zeros)) continue;
        for (const at::Tensor& each : given) {
          if (each.defined()) zeros = at::where(each.any().to(zeros.device()), zeros, zeros);
        }
      }
      return traced;
    }

    Recorder& recorder;
  };

  std::map<autograd::Node*, uintptr_t> keys_;
};

std::vector<lantern_tensor> lend_all(c10::ArrayRef<at::Tensor> tensors) {
  std::vector<lantern_tensor> lent(tensors.size());
  std::transform(tensors.begin(), tensors.end(), lent.begin(), lend);
  return lent;
}

// Gives the message of a failure, or nothing.
std::string try_backward(Recorder& recorder, c10::ArrayRef<at::Tensor> roots,
                         c10::ArrayRef<at::Tensor> seeds, const std::vector<at::Tensor>& leaves,
                         std::vector<at::Tensor>& found) {
  try {
    found = gradients_of(roots, seeds, leaves);
  } catch (const c10::OutOfMemoryError&) {
    throw;
  } catch (const Failure&) {
    throw;
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const c10::Error*>(&error);
    std::string text = own ? own->what_without_backtrace() : error.what();
    // Only these are sure to recur. Otherwise a later pass may want inputs that it can reach.
    for (const char* lost : {autograd::ERR_BACKWARD_TWICE, "modified by an inplace operation"}) {
      if (text.find(lost) != std::string::npos) return text;
    }
    recorder.refuse("returns a tensor that has no derivative");
  }
  return {};
}

}  // namespace

std::vector<at::Tensor> gradients_of(c10::ArrayRef<at::Tensor> roots,
                                     c10::ArrayRef<at::Tensor> seeds,
                                     c10::ArrayRef<at::Tensor> inputs, uint32_t flags) {
  const auto all = [](const std::vector<lantern_tensor>& x) {
    return lantern_tensors{x.data(), x.size()};
  };
  std::vector<lantern_tensor> results(inputs.size());
  backward(all(lend_all(roots)), all(lend_all(seeds)), all(lend_all(inputs)),
           flags | LANTERN_BACKWARD_RETAIN_GRAPH | LANTERN_BACKWARD_ALLOW_UNUSED, results.data());
  std::vector<at::Tensor> found(results.size());
  std::transform(results.begin(), results.end(), found.begin(), take_over);
  return found;
}

std::vector<Edge*> edges_to_older(std::vector<Edge*> edges, uint64_t first_node) {
  std::vector<Edge*> found;
  std::unordered_set<const autograd::Node*> seen;
  while (!edges.empty()) {
    Edge* edge = edges.back();
    edges.pop_back();
    autograd::Node* node = edge->function.get();
    if (!node) continue;
    if (dynamic_cast<autograd::AccumulateGrad*>(node) || node->sequence_nr() < first_node) {
      found.push_back(edge);
    } else if (seen.insert(node).second) {
      for (Edge& next : node->next_edges()) edges.push_back(&next);
      // The node of a write to a view holds the operator's, which looks at its own edges to see
      // what is wanted. Its first is the view.
      const auto* write = dynamic_cast<autograd::CopySlices*>(node);
      for (size_t i = 1; write && write->fn && i < write->fn->next_edges().size(); ++i) {
        edges.push_back(&write->fn->next_edges()[i]);
      }
    }
  }
  return found;
}

Derivative record_derivative(Recorder& recorder, const std::vector<at::Tensor>& roots) {
  Derivative derivative;
  derivative.first_step = recorder.tape.steps.size();
  derivative.first_buffer = recorder.tape.buffers.size();
  const CutGraph graph(recorder, roots);
  if (!recorder.is_active()) return derivative;

  std::vector<at::Tensor> seeds;
  for (const at::Tensor& root : roots) {
    const Unrecorded unrecorded;
    derivative.seeds.push_back(recorder.add_input(seeds.emplace_back(at::ones_like(root))));
  }
  std::vector<at::Tensor> leaves;
  for (const auto& [input, leaf] : graph.leaves) leaves.push_back(leaf);
  if (leaves.empty()) return derivative;
  if (recorder.adds_hooks && !recorder.runs_backward) {
    recorder.refuse("adds a hook for a backward pass that comes later");
    return derivative;
  }

  const BufferId first_own = recorder.tape.buffers.size();
  const TracedZeros zeros(recorder, roots);
  recorder.rehearsal = first_own;
  const auto ending = c10::make_scope_exit([&] { recorder.rehearsal.reset(); });
  // The call may be inside an autocast region, but its backward pass belongs after that.
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::autocast_dispatch_keyset);
  std::vector<at::Tensor> found;
  derivative.failure = try_backward(recorder, roots, seeds, leaves, found);
  recorder.is_in_one_step = false;  // The failure may have come from there.
  if (!recorder.is_active()) return derivative;
  if (!derivative.failure.empty()) {
    // As after a pass inside the function, which has freed the graph.
    recorder.tape.steps.resize(derivative.first_step);
    recorder.is_paused = true;
    for (size_t i = 0; roots.size() > 1 && i < roots.size(); ++i) {
      if (!try_backward(recorder, roots[i], seeds[i], leaves, found).empty()) continue;
      recorder.refuse("returns tensors of which only some can still be differentiated");
    }
    recorder.is_paused = false;
    return derivative;
  }

  auto gradient = found.begin();
  for (const auto& [input, leaf] : graph.leaves) {
    at::Tensor tensor = *gradient++;
    std::optional<View> view = tensor.defined() ? recorder.known_view(tensor) : std::nullopt;
    if (!view || !recorder.is_active()) continue;
    // Autograd keeps a gradient that nothing else refers to, and adds to it in place.
    const auto is_shared = [&](const View& other) { return view->overlaps(other); };
    if (view->buffer < first_own ||
        std::any_of(derivative.gradients.begin(), derivative.gradients.end(), is_shared)) {
      view = recorder.known_view(tensor = tensor.clone());
    }
    derivative.inputs.push_back(input);
    derivative.gradients.push_back(view.value_or(View{}));
  }
  return derivative;
}

}  // namespace lantern::compile
