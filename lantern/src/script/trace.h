// A trace, from its inputs to its finished graph. libtorch records the operators.
#pragma once

#include <ATen/record_function.h>
#include <torch/csrc/jit/frontend/tracer.h>

#include <functional>
#include <optional>

#include "script/module.h"
#include "script/numbers.h"

namespace lantern::script {

struct StateTensor {
  torch::jit::Module module;
  torch::jit::Value* owner;
  std::string name;
  at::Tensor tensor;
};

// The arguments of trace_follow().
struct Followed {
  size_t slot;
  size_t item;
  int64_t number;
  bool is_position;
};

struct Trace {
  torch::jit::Module module;
  lantern_trace_notice notice;
  std::shared_ptr<torch::jit::tracer::TracingState> state =
      std::make_shared<torch::jit::tracer::TracingState>();
  TracedNumbers numbers{*state->graph};
  std::vector<Followed> followed = {};
  std::optional<std::string> place = {};
  std::vector<StateTensor> tensors = {};
  at::CallbackHandle observer = 0;
};

void trace_begin(lantern_script module, const lantern_value* arguments,
                 lantern_trace_notice notice);
void trace_end(const char* method, const lantern_value* result, const lantern_value* state);
void trace_abandon() noexcept;
void trace_scope_set(const char* scope);

// Puts the method's own graph into the running trace, so that its branches and sizes stay free.
c10::IValue call_in_trace(const torch::jit::Method& method, const std::vector<c10::IValue>& stack,
                          const std::function<c10::IValue()>& call);

Trace& trace();
inline torch::jit::Graph& graph() { return *trace().state->graph; }
torch::jit::Value* value_for(const c10::IValue& value);
torch::jit::Value* detached(torch::jit::Value* tensor);
// Makes `source` the origin of the tensors in `value`, and freezes the rest of it. `argument` names
// the trace's argument that it is, if any.
void bind(const c10::IValue& value, torch::jit::Value* source, const char* argument = nullptr);
void report(int32_t what);
// Runs libtorch's operators, and leaves the trace fit to go on if they fail.
void record(const std::function<void()>& call);

// `part` of what the host is reading, with its place. Nothing if the host only checks or shows it.
std::optional<std::string> subject_of_read(const char* part, int32_t what);

// Pauses the trace, if there is one.
class Untraced {
 public:
  Untraced() : state_(torch::jit::tracer::getTracingState()) {
    torch::jit::tracer::setTracingState(nullptr);
  }
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;
  ~Untraced() { torch::jit::tracer::setTracingState(std::move(state_)); }

 private:
  std::shared_ptr<torch::jit::tracer::TracingState> state_;
};

}  // namespace lantern::script
