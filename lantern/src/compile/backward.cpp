#include "compile/backward.h"

#include <ATen/ops/empty_strided.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/saved_variable.h>
#include <torch/csrc/autograd/variable.h>

#include "base/wrappers.h"
#include "compile/passes.h"
#include "compile/segment_graph.h"

namespace lantern::compile {
namespace {

namespace autograd = torch::autograd;

// Those past the last bit share it.
Backward::Roots root_bit(size_t root) { return Backward::Roots{1} << std::min<size_t>(root, 63); }

class CompiledBackward final : public autograd::Node {
 public:
  CompiledBackward(std::shared_ptr<Backward> backward, Backward::Saved saved)
      : backward_(std::move(backward)), saved_(std::move(saved)) {}

  std::string name() const override { return "CompiledBackward"; }
  void will_release_variables() override { is_last_pass_ = true; }
  void release_variables() override {
    if (spent_ == backward_->all_roots()) saved_.reset();
  }

 private:
  autograd::variable_list apply(autograd::variable_list&& seeds) override {
    TORCH_CHECK(backward_->failure().empty(), backward_->failure());
    refuse_in_transform("The backward pass of a compiled function cannot run");
    Backward::Roots used = 0;
    for (size_t i = 0; i < seeds.size(); ++i) used |= seeds[i].defined() ? root_bit(i) : 0;
    if (!saved_ || (used & spent_) != 0) TORCH_CHECK(false, autograd::ERR_BACKWARD_TWICE);
    if (std::exchange(is_last_pass_, false)) spent_ |= backward_->tied_to(used);
    for (const auto& [version, then] : saved_->versions) {
      check_version(version.current_version(), then);
    }
    if (c10::GradMode::is_enabled()) return backward_->run_with_graph(*saved_, next_edges(), seeds);
    if (spent_ != backward_->all_roots()) return backward_->run(saved_->buffers, std::move(seeds));
    // Each is then freed after its last use.
    std::vector<Backward::Saved::Memory> buffers = std::move(saved_->buffers);
    saved_.reset();
    return backward_->run(std::move(buffers), std::move(seeds));
  }

  std::shared_ptr<Backward> backward_;
  std::optional<Backward::Saved> saved_;
  Backward::Roots spent_ = 0;  // whose graphs an eager pass would have freed
  bool is_last_pass_ = false;
};

// Which kind of pointer autograd uses depends on libtorch's version.
template <typename Node, typename... Arguments>
auto make_node(Arguments&&... arguments) {
  if constexpr (std::is_base_of_v<c10::intrusive_ptr_target, Node>) {
    return c10::make_intrusive<Node>(std::forward<Arguments>(arguments)...);
  } else {
    return std::make_shared<Node>(std::forward<Arguments>(arguments)...);
  }
}

}  // namespace

void Backward::Saved::watch(const at::Tensor& tensor) {
  const c10::VariableVersion& version = tensor.unsafeGetTensorImpl()->version_counter();
  versions.emplace_back(version, version.current_version());
}

Backward::Backward(Derivative derivative, Tape& forward,
                   std::unique_ptr<Recomputation> recomputation)
    : derivative_(std::move(derivative)), recomputation_(std::move(recomputation)) {
  const auto split = forward.steps.begin() + static_cast<ptrdiff_t>(derivative_.first_step);
  tape_.steps.assign(std::make_move_iterator(split), std::make_move_iterator(forward.steps.end()));
  forward.steps.erase(split, forward.steps.end());
  for (const View& gradient : derivative_.gradients)
    forward.buffers[gradient.buffer].escapes = true;
  tape_.buffers = forward.buffers;
  fold_constants(forward);

  for (BufferId id = 0; id < tape_.buffers.size(); ++id) {
    Buffer& own = tape_.buffers[id];
    if (id >= derivative_.first_buffer) {
      forward.buffers[id] = {Origin::kConstant, own.device, 0, {}};
      continue;
    }
    own = forward.buffers[id];
    own.escapes = false;
    if (own.origin == Origin::kComputed) own.origin = Origin::kInput;
  }
  fold_constants(tape_);
  drop_dead_steps(tape_);

  find_ties();

  std::vector<bool> is_saved(derivative_.first_buffer);
  for (const Step& step : tape_.steps) {
    for (const Operand& operand : step.operands) {
      const BufferId id = operand.view.buffer;
      if (!operand.is_read || id >= is_saved.size() || is_saved[id]) continue;
      if (tape_.buffers[id].origin != Origin::kInput) continue;
      is_saved[id] = true;
      saved_.push_back(id);
      Buffer& buffer = forward.buffers[id];
      if (buffer.origin != Origin::kComputed) continue;
      buffer.is_only_saved = !std::exchange(buffer.escapes, true);
    }
  }
}

void Backward::find_ties() {
  std::vector<Roots> sources(tape_.buffers.size());
  for (size_t i = 0; i < derivative_.seeds.size(); ++i) {
    all_roots_ |= sources[derivative_.seeds[i].buffer] = root_bit(i);
  }
  for (const Step& step : tape_.steps) {
    Roots roots = 0;
    bool uses_saved = false;
    for (const Operand& operand : step.operands) {
      const BufferId id = operand.view.buffer;
      roots |= sources[id];
      // What varies and comes from no root was saved, or computed from what was.
      uses_saved |=
          operand.is_read && sources[id] == 0 && tape_.buffers[id].origin != Origin::kConstant;
    }
    for (const BufferId id : step.written()) sources[id] = roots;
    if (uses_saved) ties_.insert(roots);
  }
}

Backward::Roots Backward::tied_to(Roots used) const {
  Roots tied = used;
  for (const Roots tie : ties_) tied |= (tie & used) != 0 ? tie : 0;
  return tied;
}

Backward::Saved Backward::begin_saving(const std::vector<at::Tensor>& inputs) const {
  Saved saved;
  if (recomputation_) saved.start = recomputation_->start(inputs);
  return saved;
}

std::vector<at::Tensor> Backward::run_with_graph(const Saved& saved,
                                                 const autograd::edge_list& edges,
                                                 const std::vector<at::Tensor>& seeds) const {
  if (recomputation_) return recomputation_->run(saved.start, derivative_.inputs, edges, seeds);
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "This compiled function has no second derivative, as it ",
       "has a backward pass or an `autograd_function()` of its own, or reads a tensor that it ",
       "changes. Compile the whole step that asks for `create_graph`, and not this part of it.");
}

void Backward::attach(std::shared_ptr<Backward> backward, Saved saved,
                      const std::vector<at::Tensor>& inputs, const std::vector<at::Tensor>& roots) {
  autograd::edge_list edges;
  edges.reserve(backward->derivative_.inputs.size());
  for (const size_t input : backward->derivative_.inputs) {
    edges.push_back(autograd::impl::gradient_edge(inputs[input]));
  }
  const NodePointer node = make_node<CompiledBackward>(std::move(backward), std::move(saved));
  node->set_next_edges(std::move(edges));
  for (const at::Tensor& root : roots) {
    autograd::impl::set_gradient_edge(root, {node, node->add_input_metadata(root)});
  }
}

Backward::Variant& Backward::variant_for(const std::vector<bool>& is_absent) {
  constexpr size_t kMostVariants = 8;
  const auto found = variants_.find(is_absent);
  if (found != variants_.end()) return found->second;
  if (variants_.size() == kMostVariants) variants_.clear();
  Tape tape = tape_;
  std::vector<bool> is_zero = drop_absent(tape, derivative_.seeds, is_absent);
  for (const View& gradient : derivative_.gradients) {
    tape.buffers[gradient.buffer].escapes = !is_zero[gradient.buffer];
  }
  return variants_[is_absent] = {std::move(is_zero), SegmentGraph::plan_for(std::move(tape))};
}

std::vector<at::Tensor> Backward::run(std::vector<Saved::Memory> saved,
                                      std::vector<at::Tensor> seeds) {
  std::vector<bool> is_absent;
  for (const at::Tensor& seed : seeds) is_absent.push_back(!seed.defined());
  const Variant& variant = variant_for(is_absent);
  Plan& plan = *variant.plan;
  const auto letting_go = c10::make_scope_exit([&] { plan.let_go(); });

  for (size_t i = 0; i < saved_.size(); ++i) {
    void* data = static_cast<char*>(saved[i].owner.mutable_data()) + saved[i].start;
    plan.place(saved_[i], std::move(saved[i].owner), data);
  }
  for (size_t i = 0; i < seeds.size(); ++i) {
    if (is_absent[i]) continue;
    const View& view = derivative_.seeds[i];
    at::Tensor seed = std::move(seeds[i]);
    if (seed.layout() != at::kStrided) seed = seed.to_dense();
    if (!view.describes(seed) || seed.is_conj() || seed.is_neg() || seed._is_zerotensor()) {
      seed = at::empty_strided(view.sizes, view.strides, seed.options()).copy_(seed);
    }
    plan.place(view.buffer, seed.storage(), seed.mutable_data_ptr());
  }
  plan.run(nullptr);

  std::vector<at::Tensor> gradients;
  for (const View& view : derivative_.gradients) {
    gradients.push_back(variant.is_zero[view.buffer] ? at::Tensor() : plan.show(view));
  }
  return gradients;
}

}  // namespace lantern::compile
