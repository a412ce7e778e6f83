#include "compile/program.h"

#include <c10/util/ScopeExit.h>

#include <algorithm>

#include "compile/passes.h"
#include "compile/segment_graph.h"

namespace lantern::compile {
namespace {

class ReplayHost final : public Plan::Host {
 public:
  ReplayHost(lantern_replay_host host, const std::vector<at::Tensor>& inputs)
      : host_(host), inputs_(inputs) {}

  void repeat(size_t pause, const std::vector<at::Tensor>& tensors) override {
    std::vector<lantern_tensor> lent(tensors.size());
    std::transform(tensors.begin(), tensors.end(), lent.begin(), lend);
    has_failed = host_.repeat(host_.payload, pause, {lent.data(), lent.size()}) != 0;
    if (has_failed) fail(LANTERN_ERROR_CALLBACK, "a callback failed");
  }

  void set_gradient(size_t input, at::Tensor gradient) override {
    inputs_[input].mutable_grad() = std::move(gradient);
  }

  bool has_failed = false;

 private:
  lantern_replay_host host_;
  const std::vector<at::Tensor>& inputs_;
};

// Whether a failure could reach the caller, and not lead to the call being made as usual.
bool may_fail_late(const Tape& tape) {
  return std::any_of(tape.steps.begin(), tape.steps.end(),
                     [&](const Step& step) { return step.is_host() || tape.acts(step); });
}

at::Tensor base_of(const at::Tensor& tensor) {
  return tensor.is_view() ? at::Tensor(tensor._base()) : tensor;
}

// Whether a history that a write gives to one would reach the other, and as_strided() can say so.
bool are_linked(const at::Tensor& x, const at::Tensor& y) {
  return base_of(x).is_same(base_of(y)) && x.dtype() == y.dtype() && x.key_set() == y.key_set();
}

at::Tensor linked_view(const at::Tensor& base, const View& view) {
  const c10::AutoGradMode tracking(true);
  return base.as_strided(view.sizes, view.strides, view.offset);
}

}  // namespace

Program::Output Program::describe(Recorder& recorder, const std::vector<at::Tensor>& outputs,
                                  size_t i) {
  const at::Tensor& tensor = outputs[i];
  if (!tensor.defined()) return {Output::kUndefined};
  const std::optional<size_t> input = recorder.input_number(tensor);
  if (input && (*input < recorder.given_count || recorder.uses_gradients)) {
    return {Output::kInput, *input};
  }
  for (size_t earlier = 0; earlier < i; ++earlier) {
    if (outputs[earlier].is_same(tensor)) return {Output::kEarlier, earlier};
  }
  for (size_t of = 0; of < recorder.given_count; ++of) {
    const at::Tensor& leaf = recorder.inputs[of].tensor;
    if (leaf.defined() && gradient_of(leaf).is_same(tensor)) return {Output::kGradient, of};
  }
  const std::optional<View> view = recorder.known_view(tensor);
  if (!view) return {Output::kUndefined};
  if (gradient_of(tensor).defined() || tensor.retains_grad()) {
    recorder.refuse("returns a new tensor that keeps its gradient");
  }
  Buffer& buffer = recorder.tape.buffers[view->buffer];
  if (buffer.origin == Origin::kComputed) {
    buffer.escapes = true;
    Output output{Output::kComputed, 0, *view, tensor.requires_grad()};
    const at::Tensor base = base_of(tensor);
    const auto is_kin = [&](const at::Tensor& x) { return x.defined() && are_linked(x, base); };
    if (!output.is_root && is_kin(tensor) &&
        std::count_if(outputs.begin(), outputs.end(), is_kin) > 1) {
      output.number = std::find_if(outputs.begin(), outputs.end(), is_kin) - outputs.begin();
      output.base = View::of(base, view->buffer);
      output.is_linked = tensor.is_view();
    }
    return output;
  }
  const auto is_base = [&](const Recorder::Input& other) {
    return other.view && other.view->buffer == view->buffer && other.view->dtype == view->dtype &&
           (other.view->count() > 0 || view->count() == 0);
  };
  const auto base = std::find_if(recorder.inputs.begin(), recorder.inputs.end(), is_base);
  if (tensor.requires_grad() || base == recorder.inputs.end()) {
    recorder.refuse("returns a view of an older tensor that needs a gradient or has another dtype");
    return {Output::kUndefined};
  }
  Output output{Output::kViewOfInput, static_cast<size_t>(base - recorder.inputs.begin()), *view};
  output.view.offset -= base->view.value().offset;
  output.is_linked = are_linked(tensor, base->tensor);
  return output;
}

std::unique_ptr<Program> Program::from(Recorder& recorder, const std::vector<at::Tensor>& outputs,
                                       bool catches_errors) {
  auto program = std::make_unique<Program>();
  recorder.note_new_gradients();
  std::vector<at::Tensor> roots;
  for (size_t i = 0; i < outputs.size() && recorder.is_active(); ++i) {
    if (program->outputs_.emplace_back(describe(recorder, outputs, i)).is_root) {
      roots.push_back(outputs[i]);
    }
  }
  std::optional<Derivative> derivative;
  std::unique_ptr<Recomputation> recomputation;
  if (recorder.is_active() && !roots.empty()) {
    recomputation = Recomputation::from(recorder, roots);
    derivative = record_derivative(recorder, roots);
  }
  if (!recorder.is_active()) return nullptr;

  recorder.is_paused = true;
  program->signature_ = std::make_unique<Signature>(recorder);
  if (!recorder.refusal.empty()) return nullptr;
  if (derivative) {
    program->backward_ =
        std::make_shared<Backward>(std::move(*derivative), recorder.tape, std::move(recomputation));
    program->find_watched();
  } else {
    fold_constants(recorder.tape);
  }
  if (catches_errors && may_fail_late(recorder.tape)) {
    recorder.refuse("catches errors, and also changes tensors or draws random numbers");
    return nullptr;
  }
  program->plan_ = SegmentGraph::plan_for(std::move(recorder.tape));
  return program;
}

void Program::find_watched() {
  const std::vector<BufferId>& saved = backward_->saved_buffers();
  for (const BufferId id : saved) {
    const std::vector<size_t> inputs = signature_->inputs_on(id);
    watched_inputs_.insert(watched_inputs_.end(), inputs.begin(), inputs.end());
  }
  for (Output& output : outputs_) {
    if (output.kind != Output::kComputed) continue;
    // Autograd does not know that two of the roots are views of one another.
    const auto roots = std::count_if(outputs_.begin(), outputs_.end(), [&](const Output& other) {
      return other.is_root && other.view.buffer == output.view.buffer;
    });
    output.is_watched = roots > 1 || std::count(saved.begin(), saved.end(), output.view.buffer) > 0;
  }
}

std::vector<at::Tensor> Program::make_outputs(const std::vector<at::Tensor>& inputs) {
  std::vector<at::Tensor> made;
  made.reserve(outputs_.size());
  std::map<size_t, at::Tensor> bases;
  for (const Output& output : outputs_) {
    at::Tensor& tensor = made.emplace_back();
    if (output.kind == Output::kInput) tensor = inputs[output.number];
    if (output.kind == Output::kGradient) tensor = gradient_of(inputs[output.number]);
    if (output.kind == Output::kEarlier) tensor = made[output.number];
    if (output.base) {
      at::Tensor& base = bases[output.number];
      if (!base.defined()) base = plan_->show(*output.base);
      tensor = output.is_linked ? linked_view(base, output.view) : base;
    } else if (output.kind == Output::kComputed) {
      tensor = plan_->show(output.view);
    }
    if (output.kind != Output::kViewOfInput) continue;
    const at::Tensor& base = inputs[output.number];
    View view = output.view;
    view.offset = view.count() > 0 ? view.offset + base.storage_offset() : 0;
    if (output.is_linked) {
      tensor = linked_view(base, view);
      continue;
    }
    tensor = view.on(base.storage());
    tensor.unsafeGetTensorImpl()->set_version_counter(
        base.unsafeGetTensorImpl()->version_counter());
  }
  return made;
}

void Program::add_history(Backward::Saved saved, const std::vector<at::Tensor>& inputs,
                          const std::vector<at::Tensor>& outputs) {
  saved.buffers.reserve(backward_->saved_buffers().size());
  for (const BufferId id : backward_->saved_buffers()) {
    if (plan_->tape().buffers[id].origin == Origin::kInput) {
      saved.buffers.push_back(
          {inputs[signature_->owner_of(id)].storage(), signature_->start_of(id, inputs)});
    } else {
      saved.buffers.push_back({plan_->owner_of(id), 0});
    }
  }
  for (const size_t input : watched_inputs_) saved.watch(inputs[input]);
  std::vector<at::Tensor> roots;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs_[i].is_watched) saved.watch(outputs[i]);
    if (outputs_[i].is_root) roots.push_back(outputs[i]);
  }
  Backward::attach(backward_, std::move(saved), inputs, roots);
}

int32_t Program::replay(std::vector<at::Tensor> inputs, lantern_replay_host host,
                        std::vector<at::Tensor>& outputs) {
  if (is_running_) return LANTERN_REPLAY_DECLINED;
  if (!signature_->fits(inputs)) return LANTERN_REPLAY_UNFIT;
  is_running_ = true;
  const auto ending = c10::make_scope_exit([&] {
    plan_->let_go();
    is_running_ = false;
  });
  signature_->place(inputs, *plan_);
  Backward::Saved saved = backward_ ? backward_->begin_saving(inputs) : Backward::Saved();
  ReplayHost own_host(host, inputs);
  try {
    plan_->run(&own_host);
  } catch (...) {
    if (!plan_->has_acted() && !own_host.has_failed) return LANTERN_REPLAY_DECLINED;
    signature_->note_changes(inputs);
    throw;
  }
  signature_->note_changes(inputs);
  outputs = make_outputs(inputs);
  if (backward_) add_history(std::move(saved), inputs, outputs);
  return LANTERN_REPLAYED;
}

}  // namespace lantern::compile
