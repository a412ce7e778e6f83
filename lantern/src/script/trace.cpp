#include "script/trace.h"

#include <torch/csrc/jit/passes/dead_code_elimination.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/passes/normalize_ops.h>
#include <torch/csrc/jit/passes/shape_analysis.h>

#include "base/error.h"
#include "base/wrappers.h"

namespace lantern::script {
namespace {

namespace jit = torch::jit;
namespace tracer = torch::jit::tracer;
using c10::IValue;
using jit::Node;
using jit::Value;

thread_local Trace* running = nullptr;

Value* insert(Node* node) { return graph().insertNode(node)->output(); }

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

void add_inputs(const lantern_value& arguments) {
  Value* self = graph().addInput("self")->setType(trace().module.type());
  bind_state(trace().module, self);
  for (const auto& [name, argument] : entries_of(arguments)) {
    const IValue value = infer(*argument);
    const bool is_named = !name.empty() && name != "self";
    Value* input = graph().addInput(is_named ? identifier_for(name)
                                             : placeholder_name(graph().inputs().size()));
    bind(value, input->setType(c10::unshapedType(value.type())), input->debugName().c_str());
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

Trace& trace() {
  if (!running) fail(LANTERN_ERROR_RUNTIME, "no trace is running");
  return *running;
}

Value* detached(Value* tensor) { return graph().insert(c10::aten::detach, {tensor}); }

void report(int32_t what) {
  if (trace().notice(what) != 0) fail(LANTERN_ERROR_CALLBACK, "a callback failed");
}

std::optional<std::string> subject_of_read(const char* part, int32_t what) {
  trace().place.reset();
  report(what);
  const auto& place = trace().place;
  if (!place) return std::nullopt;
  return c10::str("the ", part, " in ", *place);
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

void bind(const IValue& value, Value* source, const char* argument) {
  const auto freeze = [&](Value* part, const IValue& example, const char* name) {
    trace().numbers.freeze(part, example,
                           argument ? c10::str("the ", name, " of `", argument, "`")
                                    : subject_of_read(name, LANTERN_TRACE_VALUES));
  };
  if (source->type()->isUnionType() || source->type()->kind() == c10::TypeKind::AnyType) {
    freeze(graph().insert(c10::aten::__is__, {source, IValue()}), value.isNone(), "type of result");
    if (value.isNone()) return;
    source = graph().insertUncheckedCast(source, c10::unshapedType(value.type()));
  }
  const auto freeze_length = [&](size_t length) {
    freeze(graph().insert(c10::aten::len, {source}), static_cast<int64_t>(length), "length");
  };
  const auto bind_all = [&](c10::ArrayRef<IValue> items, Node* unpack) {
    graph().insertNode(unpack);
    for (size_t i = 0; i < items.size(); ++i) bind(items[i], unpack->output(i), argument);
  };
  if (value.isTensor()) {
    trace().state->setValue(value, c10::GradMode::is_enabled() ? source : detached(source));
  } else if (value.isList()) {
    freeze_length(value.toListRef().size());
    bind_all(value.toListRef(), graph().createListUnpack(source, value.toListRef().size()));
  } else if (value.isTuple()) {
    bind_all(value.toTupleRef().elements().asArrayRef(), graph().createTupleUnpack(source));
  } else if (value.isGenericDict()) {
    freeze_length(value.toGenericDict().size());
    for (const auto& entry : value.toGenericDict()) {
      Value* item = graph().insert(c10::aten::__getitem__, {source, value_for(entry.key())});
      bind(entry.value(), item, argument);
    }
  } else if (source->type()->kind() == c10::TypeKind::NumberType) {
    freeze(graph().insert(c10::aten::Float, {source}), value.toScalar().toDouble(), "result");
  } else if (!value.isNone()) {
    freeze(source, value, "result");
  }
}

void record(const std::function<void()>& call) {
  Node* last = graph().return_node()->prev();
  try {
    call();
  } catch (...) {
    // An operator that fails leaves libtorch's tracer switched off, and half a node in the graph.
    tracer::setTracingState(trace().state);
    Node* unfinished = graph().return_node()->prev();
    if (unfinished != last && unfinished->outputs().empty()) unfinished->destroy();
    throw;
  }
  for (Node* node = last->next(); node != graph().return_node(); node = node->next()) {
    if (node->kind() != c10::prim::ListUnpack) continue;
    const jit::WithInsertPoint before(node);
    trace().numbers.freeze(graph().insert(c10::aten::len, {node->input()}),
                           static_cast<int64_t>(node->outputs().size()),
                           subject_of_read("number of results", LANTERN_TRACE_SIZES));
  }
}

void trace_begin(lantern_script module, const lantern_value* arguments,
                 lantern_trace_notice notice) {
  if (running) fail(LANTERN_ERROR_RUNTIME, "a trace is already running");
  refuse_in_transform("A trace cannot begin");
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
}

void trace_end(const char* method, const lantern_value* result, const lantern_value* state) {
  const std::unique_ptr<Trace, void (*)(Trace*)> ending(&trace(), [](Trace*) { trace_abandon(); });
  graph().registerOutput(value_for(infer(*result)));
  record_reassignments(*state);
  trace().numbers.insert_guards();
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

void trace_scope_set(const char* scope) {
  graph().set_current_scope(c10::make_intrusive<jit::Scope>()->push(c10::Symbol::scope(scope)));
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

}  // namespace lantern::script
