// The tracer. libtorch records operators by itself. Entries that read or write memory directly, or
// that decide by a tensor's values, get a second version here, in a table that the host uses only
// while it traces. So tracing adds nothing to the cost of an ordinary call.

#include <ATen/ops/scalar_tensor.h>
#include <ATen/record_function.h>
#include <torch/csrc/jit/passes/dead_code_elimination.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/passes/normalize_ops.h>
#include <torch/csrc/jit/passes/shape_analysis.h>

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_set>

#include "guarded.h"
#include "handles.h"
#include "script.h"

namespace lantern::script {
namespace {

namespace jit = torch::jit;
namespace tracer = torch::jit::tracer;
using c10::IValue;
using jit::Node;
using jit::Value;

struct StateTensor {
  jit::Module module;
  Value* owner;
  std::string name;
  at::Tensor tensor;
};

struct Trace {
  jit::Module module;
  lantern_trace_notice notice;
  std::shared_ptr<tracer::TracingState> state = std::make_shared<tracer::TracingState>();
  std::vector<StateTensor> tensors = {};
  at::CallbackHandle observer = 0;
};

thread_local Trace* running = nullptr;

Trace& trace() {
  if (!running) fail(LANTERN_ERROR_RUNTIME, "no trace is running");
  return *running;
}

jit::Graph& graph() { return *trace().state->graph; }

Value* insert(Node* node) { return graph().insertNode(node)->output(); }

Value* detached(Value* tensor) { return graph().insert(c10::aten::detach, {tensor}); }

void report(int32_t what) {
  if (trace().notice(what) != 0) fail(LANTERN_ERROR_CALLBACK, "a callback failed");
}

// libtorch needs the tracer to be on for this.
Value* value_for(const IValue& value) {
  std::vector<Value*> items;
  if (value.isTensor()) return trace().state->getValue(value);
  if (value.isList()) {
    for (const IValue& item : value.toListRef()) items.push_back(value_for(item));
    return insert(graph().createList(value.toList().elementType(), items));
  }
  if (value.isTuple()) {
    for (const IValue& item : value.toTupleRef().elements()) items.push_back(value_for(item));
    const c10::TupleTypePtr type = value.toTupleRef().type();
    return insert(graph().createTuple(items, type->schema() ? type : nullptr));
  }
  if (!value.isGenericDict()) return graph().insertConstant(value);
  const c10::impl::GenericDict dict = value.toGenericDict();
  std::vector<Value*> keys;
  for (const auto& entry : dict) {
    keys.push_back(value_for(entry.key()));
    items.push_back(value_for(entry.value()));
  }
  return insert(graph().createDict(dict.keyType(), dict.valueType(), keys, items));
}

// Makes `source` the origin of the tensors in `value`.
void bind(const IValue& value, Value* source) {
  if (value.isNone()) return;
  if (source->type()->isUnionType() || source->type()->kind() == c10::TypeKind::AnyType) {
    source = graph().insertUncheckedCast(source, c10::unshapedType(value.type()));
  }
  const auto bind_all = [](c10::ArrayRef<IValue> items, Node* unpack) {
    graph().insertNode(unpack);
    for (size_t i = 0; i < items.size(); ++i) bind(items[i], unpack->output(i));
  };
  if (value.isTensor()) {
    trace().state->setValue(value, c10::GradMode::is_enabled() ? source : detached(source));
  } else if (value.isList()) {
    bind_all(value.toListRef(), graph().createListUnpack(source, value.toListRef().size()));
  } else if (value.isTuple()) {
    bind_all(value.toTupleRef().elements().asArrayRef(), graph().createTupleUnpack(source));
  } else if (value.isGenericDict()) {
    for (const auto& entry : value.toGenericDict()) {
      bind(entry.value(), graph().insert(c10::aten::__getitem__, {source, value_for(entry.key())}));
    }
  } else {
    report(LANTERN_TRACE_VALUES);
  }
}

void bind_state(const jit::Module& module, Value* owner) {
  for (size_t i = 0; i < module.num_slots(); ++i) {
    const std::string& name = module.type()->getAttributeName(i);
    const IValue value = module._ivalue()->getSlot(i);
    if (value.isModule()) bind_state(value.toModule(), graph().insertGetAttr(owner, name));
    if (!is_state_tensor(module, i)) continue;
    bind(value, graph().insertGetAttr(owner, name));
    trace().tensors.push_back({module, owner, name, value.toTensor()});
  }
}

// Replaces each use of `owner`, which stands for `module`, by the attribute that it reads.
void resolve_attributes(Value* owner, const jit::Module& module) {
  while (owner->hasUses()) {
    Node* user = owner->uses().front().user;
    if (user->kind() != c10::prim::GetAttr) {
      fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A script module that assigns to its own attributes ",
           "cannot be part of another trace. Call it outside the traced code.");
    }
    const IValue attribute = module.attr(user->s(c10::attr::name));
    if (attribute.isModule()) {
      resolve_attributes(user->output(), attribute.toModule());
    } else {
      user->output()->replaceAllUsesWith(value_for(attribute));
    }
    user->destroy();
  }
}

// Whether the tensor comes from an argument or, with `or_state`, from anything else that can differ
// in a later call.
bool varies(const at::Tensor& tensor, bool or_state) {
  if (!trace().state->hasValue(tensor)) return false;
  // What is written through a view leaves no mark on the tensor's own origin.
  if (or_state && tensor._version() > 0) return true;
  std::vector<Value*> pending{trace().state->getValue(tensor)};
  std::unordered_set<Value*> seen;
  while (!pending.empty()) {
    Value* value = pending.back();
    pending.pop_back();
    Node* node = value->node();
    if (node->kind() == c10::prim::Param && (or_state || value->offset() > 0)) return true;
    if (!node->blocks().empty() || (or_state && node->isNondeterministic())) return true;
    for (Value* input : node->inputs()) {
      if (seen.insert(input).second) pending.push_back(input);
    }
  }
  return false;
}

// An operator that fails leaves libtorch's tracer switched off, and half a node in the graph.
template <typename Call>
void surviving_failure(Call call) {
  const Node* last = graph().return_node()->prev();
  try {
    call();
  } catch (...) {
    tracer::setTracingState(trace().state);
    Node* unfinished = graph().return_node()->prev();
    if (unfinished != last && unfinished->outputs().empty()) unfinished->destroy();
    throw;
  }
}

// A graph has no notion of autograd's mode. While that is off, each operator is shown detached
// inputs, which get their own origins back afterwards.
struct Detachment : at::ObserverContext {
  struct Input {
    at::Tensor tensor;
    Value* origin;
    std::vector<int64_t> geometry;
  };
  std::vector<Input> inputs;

  static std::vector<int64_t> geometry_of(const at::Tensor& tensor) {
    std::vector<int64_t> geometry = tensor.sizes().vec();
    if (tensor.layout() != at::kStrided) return geometry;
    geometry.insert(geometry.end(), tensor.strides().begin(), tensor.strides().end());
    return geometry;
  }

  void add(const IValue& value) {
    if (value.isList()) {
      for (const IValue& item : value.toListRef()) add(item);
    }
    if (!value.isTensor() || !trace().state->hasValue(value)) return;
    const at::Tensor& tensor = value.toTensor();
    if (!tensor.is_floating_point() && !tensor.is_complex()) return;
    inputs.push_back({tensor, trace().state->getValue(value), geometry_of(tensor)});
    trace().state->setValue(value, detached(inputs.back().origin));
  }

  static std::unique_ptr<at::ObserverContext> start(const at::RecordFunction& call) {
    if (c10::GradMode::is_enabled() || !running || !tracer::isTracing()) return nullptr;
    auto detachment = std::make_unique<Detachment>();
    for (const IValue& input : call.inputs()) detachment->add(input);
    return detachment;
  }

  static void end(const at::RecordFunction& /*call*/, at::ObserverContext* context) {
    if (!context) return;
    const std::vector<Input>& inputs = static_cast<Detachment*>(context)->inputs;
    for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
      // An operator such as t_() has changed only the detached alias.
      if (geometry_of(input->tensor) != input->geometry) continue;
      trace().state->setValue(input->tensor, input->origin);
    }
  }
};

// A saved graph cannot hold a weak number, so it makes a tensor of the result's dtype at each call.
at::Tensor weak_number(const IValue& number, const at::Tensor& peer) {
  at::Tensor tensor;
  {
    const Untraced untraced;
    tensor = at::scalar_tensor(number.toScalar(), at::TensorOptions(number.toScalar().type()));
    tensor.unsafeGetTensorImpl()->set_wrapped_number(true);
  }
  Value* constant = value_for(number);
  Value* dtype = peer.defined()
                     ? graph().insert(c10::aten::result_type, {value_for(peer), constant})
                     : value_for(number.isDouble() ? IValue() : IValue(tensor.scalar_type()));
  trace().state->setValue(tensor,
                          graph().insert(c10::aten::scalar_tensor, {constant}, {{"dtype", dtype}}));
  return tensor;
}

bool reads_values(std::string_view name) {
  constexpr std::array<std::string_view, 5> names{"aten::equal", "aten::allclose",
                                                  "aten::is_nonzero", "aten::item",
                                                  "aten::_local_scalar_dense"};
  return std::find(names.begin(), names.end(), name) != names.end();
}

void traced_operator_call(const lantern_operator* op, const lantern_value* given, size_t count,
                          lantern_value* results) {
  if (!op || count != op->parameter_count) return operator_call(op, given, count, results);
  const std::string_view name = op->name;
  if (name == "aten::set_data") {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A trace cannot record `$set_data()`. Use `$copy_()`.");
  }
  at::Tensor peer;
  bool is_frozen = false;
  for (size_t i = 0; i < count; ++i) {
    if (given[i].kind != LANTERN_KIND_TENSOR) continue;
    const at::Tensor tensor = optional_tensor_of(given[i].as.tensor);
    is_frozen = is_frozen || (reads_values(name) && varies(tensor, /*or_state=*/true));
    if (!peer.defined() && std::string_view(op->parameters[i].name) != "condition") peer = tensor;
  }
  if (is_frozen) report(LANTERN_TRACE_VALUES);

  std::vector<lantern_value> arguments(given, given + count);
  std::vector<at::Tensor> numbers;
  for (size_t i = 0; i < count; ++i) {
    const bool is_number =
        given[i].kind >= LANTERN_KIND_BOOL && given[i].kind <= LANTERN_KIND_COMPLEX;
    if (!is_number || op->parameters[i].kind != LANTERN_KIND_TENSOR) continue;
    arguments[i].kind = LANTERN_KIND_TENSOR;
    arguments[i].as.tensor = lend(numbers.emplace_back(weak_number(infer(given[i]), peer)));
  }
  surviving_failure([&] { operator_call(op, arguments.data(), count, results); });
  // libtorch would let this one become a constant.
  if (name == "aten::data" && trace().state->hasValue(peer)) {
    bind(tensor_of(results[0].as.tensor), detached(value_for(peer)));
  }
}

// The values become a constant, of which each call gets a copy that it may change.
void traced_from_host(const lantern_buffer* source, const int64_t* sizes, size_t rank,
                      int32_t dtype, lantern_device device, lantern_tensor* tensor) {
  lantern_tensor constant = nullptr;
  {
    const Untraced untraced;
    tensor_from_host(source, sizes, rank, dtype, device, &constant);
  }
  surviving_failure([&] { *tensor = hand_over(take_over(constant).clone()); });
}

void traced_to_host(lantern_tensor tensor, const lantern_buffer* target) {
  if (varies(tensor_of(tensor), /*or_state=*/true)) report(LANTERN_TRACE_VALUES);
  const Untraced untraced;
  tensor_to_host(tensor, target);
}

void traced_property(lantern_tensor tensor, int32_t property, lantern_value* value) {
  const Untraced untraced;
  tensor_property(tensor, property, value);
}

void traced_from_one_based(lantern_tensor positions, lantern_tensor* shifted) {
  {
    const Untraced untraced;
    lantern_tensor checked = nullptr;
    tensor_from_one_based(positions, &checked);
    take_over(checked);
  }
  surviving_failure([&] {
    const at::Tensor self = tensor_of(positions);
    at::Tensor result = self.sub(self.gt(0).to(self.scalar_type()));
    // In a later call, a 0 must be out of range, and not the first position.
    if (self.element_size() >= 4) {
      result = result.masked_fill(self.eq(0), std::numeric_limits<int32_t>::max());
    }
    *shifted = hand_over(std::move(result));
  });
}

// Indexing reads an index with no dimensions as a number, and selects by it.
template <typename Call>
void with_traced_positions(c10::ArrayRef<lantern_index> indices, Call call) {
  Node* node = graph().return_node()->prev();
  surviving_failure(call);
  for (const lantern_index& index : indices) {
    const at::Tensor tensor =
        optional_tensor_of(index.kind == LANTERN_INDEX_TENSOR ? index.tensor : nullptr);
    const bool is_tensor = tensor.defined() && tensor.dim() == 0 && tensor.dtype() == at::kLong;
    if (!is_tensor && index.kind != LANTERN_INDEX_POSITION) continue;
    do {
      node = node->next();
      if (node == graph().return_node()) fail(LANTERN_ERROR_RUNTIME, "an index was not traced");
    } while (node->kind() != c10::aten::select);
    if (!is_tensor) continue;
    const jit::WithInsertPoint before(node);
    node->replaceInput(2, graph().insert(c10::aten::Int, {value_for(tensor)}));
  }
}

void traced_index(lantern_tensor tensor, const lantern_index* indices, size_t count,
                  lantern_tensor* result) {
  with_traced_positions({indices, count}, [&] { tensor_index(tensor, indices, count, result); });
}

void traced_index_put(lantern_tensor tensor, const lantern_index* indices, size_t count,
                      lantern_tensor value) {
  with_traced_positions({indices, count}, [&] { tensor_index_put(tensor, indices, count, value); });
}

// Makes an entry tell the host that the trace will lack the gradient which it defines.
template <auto Entry>
struct WithGradientNotice;

template <typename... Arguments, void (*Entry)(Arguments...)>
struct WithGradientNotice<Entry> {
  static void call(Arguments... arguments) {
    surviving_failure([&] { Entry(arguments...); });
    report(LANTERN_TRACE_GRADIENT);
  }
};

template <typename... Arguments>
void refuse_training(Arguments... /*arguments*/) {
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A trace cannot record a backward pass or an optimizer's ",
       "step. Trace the forward pass alone, and train the result.");
}

template <typename... Arguments>
void refuse(lantern_status (*&entry)(Arguments...)) {
  entry = Guarded<refuse_training<Arguments...>>::call;
}

lantern_api tracing_table() {
  lantern_api api = *lantern_get_api(LANTERN_VERSION);
  api.operator_call = Guarded<traced_operator_call>::call;
  api.tensor_property = Guarded<traced_property>::call;
  api.tensor_from_host = Guarded<traced_from_host>::call;
  api.tensor_to_host = Guarded<traced_to_host>::call;
  api.tensor_from_one_based = Guarded<traced_from_one_based>::call;
  api.tensor_index = Guarded<traced_index>::call;
  api.tensor_index_put = Guarded<traced_index_put>::call;
  api.hook_add = Guarded<WithGradientNotice<hook_add>::call>::call;
  api.function_record = Guarded<WithGradientNotice<function_record>::call>::call;
  refuse(api.backward);
  refuse(api.optimizer_step);
  refuse(api.optimizer_step_unless);
  return api;
}

void add_inputs(const lantern_value& arguments) {
  Value* self = graph().addInput("self")->setType(trace().module.type());
  bind_state(trace().module, self);
  for (const auto& [name, argument] : entries_of(arguments)) {
    const IValue value = infer(*argument);
    const bool is_named = !name.empty() && name != "self";
    Value* input = graph().addInput(is_named ? identifier_for(name)
                                             : placeholder_name(graph().inputs().size()));
    bind(value, input->setType(c10::unshapedType(value.type())));
  }
}

void record_reassignments(const lantern_value& state) {
  install_state(trace().module, state);
  for (StateTensor& before : trace().tensors) {
    const at::Tensor after = before.module.attr(before.name).toTensor();
    if (after.is_same(before.tensor)) continue;
    graph().insertNode(graph().createSetAttr(before.owner, before.name, value_for(after)));
    before.module.setattr(before.name, before.tensor);
  }
}

}  // namespace

void trace_begin(lantern_script module, const lantern_value* arguments, lantern_trace_notice notice,
                 const lantern_api** api) {
  if (running) fail(LANTERN_ERROR_RUNTIME, "a trace is already running");
  static const lantern_api table = tracing_table();
  running = new Trace{module_of(module), notice};
  try {
    add_inputs(*arguments);
    running->observer =
        at::addThreadLocalCallback(at::RecordFunctionCallback(Detachment::start, Detachment::end)
                                       .needsInputs(true)
                                       .scopes({at::RecordScope::FUNCTION}));
  } catch (...) {
    trace_abandon();
    throw;
  }
  tracer::setTracingState(running->state);
  *api = &table;
}

void trace_sizes_read(lantern_tensor tensor) {
  if (varies(optional_tensor_of(tensor), /*or_state=*/false)) report(LANTERN_TRACE_SIZES);
}

void trace_end(const char* method, const lantern_value* result, const lantern_value* state) {
  const std::unique_ptr<Trace, void (*)(Trace*)> ending(&trace(), [](Trace*) { trace_abandon(); });
  graph().registerOutput(value_for(infer(*result)));
  record_reassignments(*state);
  tracer::setTracingState(nullptr);
  // The copy leaves behind the nodes of failed operators that were never inserted.
  const std::shared_ptr<jit::Graph> finished = graph().copy();
  jit::EraseShapeInformation(finished);
  jit::NormalizeOps(finished);
  jit::EliminateDeadCode(finished);
  add_method(trace().module, method, finished);
}

void trace_abandon() noexcept {
  if (!running) return;
  tracer::setTracingState(nullptr);
  if (running->observer != 0) at::removeCallback(running->observer);
  delete std::exchange(running, nullptr);
}

IValue call_in_trace(const jit::Method& method, const std::vector<IValue>& stack,
                     const std::function<IValue()>& call) {
  const jit::Module module = method.owner();
  if (!module.type()->getForwardHooks().empty() || !module.type()->getForwardPreHooks().empty()) {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "A script module with hooks cannot be part of another ",
         "trace. Call it outside the traced code.");
  }
  IValue result;
  const std::shared_ptr<jit::Graph> body = method.graph()->copy();
  {
    const Untraced untraced;
    result = call();
    jit::Inline(*body);
  }
  std::vector<Value*> inputs{nullptr};
  for (const IValue& argument : stack) inputs.push_back(value_for(argument));
  Value* self = inputs.front() = insert(graph().createUninitialized(module.type()));
  Value* output = jit::insertGraph(graph(), *body, inputs).front();
  {
    const jit::WithInsertPoint before(self->node());
    resolve_attributes(self, module);
  }
  bind(result, output);
  return result;
}

IValue operator_in_trace(const std::function<IValue()>& call) {
  IValue result;
  surviving_failure([&] { result = call(); });
  if (result.isScalar() || result.isIntList()) report(LANTERN_TRACE_VALUES);
  return result;
}

}  // namespace lantern::script
