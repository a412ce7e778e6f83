#include "compile/recomputation.h"

#include <ATen/Context.h>
#include <c10/util/ScopeExit.h>
#include <torch/csrc/autograd/variable.h>

#include <algorithm>

#include "compile/derivative.h"

namespace lantern::compile {
namespace {

at::Generator generator_for(const Tape& tape, const Step& step) {
  for (const c10::IValue& argument : step.arguments) {
    if (argument.isGenerator()) return argument.toGenerator();
  }
  return at::globalContext().defaultGenerator(tape.buffers[step.written().at(0)].device);
}

void set_states(std::vector<at::Generator> generators, const std::vector<at::Generator>& sources) {
  for (size_t i = 0; i < generators.size(); ++i) generators[i].set_state(sources[i].get_state());
}

std::vector<at::Generator> copies_of(const std::vector<at::Generator>& generators) {
  std::vector<at::Generator> copies;
  for (const at::Generator& generator : generators) copies.push_back(generator.clone());
  return copies;
}

}  // namespace

void check_version(int64_t now, int64_t then) {
  TORCH_CHECK(now == then, "one of the variables needed for gradient computation has been ",
              "modified by an inplace operation, after a compiled function used it");
}

std::unique_ptr<Recomputation> Recomputation::from(Recorder& recorder,
                                                   const std::vector<at::Tensor>& roots) {
  auto made = std::make_unique<Recomputation>();
  made->log_ = std::exchange(recorder.log, {});
  made->log_.finish(roots);
  if (!made->log_.is_whole || recorder.runs_backward || recorder.uses_gradients) return nullptr;

  const Tape& tape = recorder.tape;
  std::vector<bool> is_written(tape.buffers.size());
  for (const Step& step : tape.steps) {
    if (step.kind == Step::kHostActs) return nullptr;
    for (const BufferId id : step.written()) is_written[id] = id < recorder.input_buffer_count;
    if (!step.is_random()) continue;
    const at::Generator generator = generator_for(tape, step);
    std::vector<at::Generator>& all = made->generators_;
    if (std::find(all.begin(), all.end(), generator) == all.end()) all.push_back(generator);
  }
  // An input's old values are gone. That is of no account for one like a running mean.
  for (const Step& step : tape.steps) {
    for (const Operand& operand : step.operands) {
      if (is_written[operand.view.buffer] && operand.is_read && !operand.is_written) return nullptr;
    }
  }
  for (size_t i = 0; i < recorder.given_count; ++i) {
    const std::optional<View>& view = recorder.inputs[i].view;
    const bool is_used = view && made->log_.uses(i);
    made->uses_.push_back(!is_used ? kUnused : is_written[view->buffer] ? kWritten : kRead);
  }
  return made;
}

Recomputation::Start Recomputation::start(const std::vector<at::Tensor>& inputs) const {
  Start start{std::vector<at::Tensor>(uses_.size()), std::vector<int64_t>(uses_.size()),
              copies_of(generators_)};
  for (size_t i = 0; i < uses_.size(); ++i) {
    if (uses_[i] == kUnused) continue;
    start.inputs[i] = inputs[i].tensor_data();
    start.versions[i] = inputs[i]._version();
  }
  return start;
}

std::vector<at::Tensor> Recomputation::run(const Start& start, const std::vector<size_t>& wanted,
                                           const torch::autograd::edge_list& edges,
                                           const std::vector<at::Tensor>& seeds) const {
  std::vector<at::Tensor> inputs(uses_.size());
  for (size_t i = 0; i < uses_.size(); ++i) {
    const at::Tensor& input = start.inputs[i];
    if (uses_[i] == kRead) check_version(input._version(), start.versions[i]);
    if (uses_[i] != kUnused) inputs[i] = uses_[i] == kRead ? input.tensor_data() : input.clone();
  }
  std::vector<at::Tensor> ends;
  for (size_t i = 0; i < wanted.size(); ++i) {
    at::Tensor& input = inputs[wanted[i]];
    torch::autograd::impl::set_gradient_edge(input, edges[i]);
    // The pass below stops at this node, though one input's history may lead to another.
    ends.push_back(input = input.alias());
  }

  std::vector<at::Tensor> all;
  {
    const auto restoring =
        c10::make_scope_exit([&, now = copies_of(generators_)] { set_states(generators_, now); });
    set_states(generators_, start.generators);
    all = log_.run(std::move(inputs));
  }
  std::vector<at::Tensor> roots;
  std::vector<at::Tensor> given;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!seeds[i].defined() || !all[i].requires_grad()) continue;
    roots.push_back(all[i]);
    given.push_back(seeds[i]);
  }
  if (roots.empty() || ends.empty()) return std::vector<at::Tensor>(ends.size());
  return gradients_of(roots, given, ends, LANTERN_BACKWARD_CREATE_GRAPH);
}

}  // namespace lantern::compile
