#include "script/entries.h"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <torch/csrc/jit/frontend/resolver.h>
#include <torch/csrc/jit/passes/inliner.h>
#include <torch/csrc/jit/serialization/import.h>
#include <torch/csrc/jit/serialization/python_print.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <sstream>

#include "base/guarded.h"
#include "base/handles.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "script/module.h"
#include "script/nodes.h"
#include "script/reads.h"
#include "script/trace.h"
#include "script/tracing_table.h"

namespace lantern::script {
namespace {

namespace jit = torch::jit;
using c10::IValue;
using jit::Module;

IValue attribute_names(const Module& module) {
  c10::List<std::string> names;
  for (size_t i = 0; i < module.num_slots(); ++i) {
    const std::string& name = module.type()->getAttributeName(i);
    const bool is_state =
        name == kTraining || is_state_tensor(module, i) || slot_of(module, i).isModule();
    if (!is_state) names.push_back(name);
  }
  for (const std::string& name : module.type()->constantNames()) names.push_back(name);
  return names;
}

std::string signature_of(const jit::Method& method) {
  const c10::FunctionSchema& schema = method.function().getSchema();
  const auto parameters = c10::ArrayRef<c10::Argument>(schema.arguments()).slice(1);
  return c10::str(schema.cloneWithArguments(parameters.vec()));
}

std::string code_of(const jit::Method& method) {
  std::vector<IValue> constants;
  jit::PrintDepsTable dependencies;
  jit::PythonPrint printer(constants, dependencies);
  printer.printMethod(method.function());
  return printer.str();
}

IValue property_of(const Module& module, int32_t property, const char* name) {
  switch (property) {
    case LANTERN_SCRIPT_STATE:
      return state_of(module);
    case LANTERN_SCRIPT_METHODS: {
      c10::List<std::string> names;
      for (const jit::Method& method : module.get_methods()) names.push_back(method.name());
      return names;
    }
    case LANTERN_SCRIPT_ATTRIBUTES:
      return attribute_names(module);
    case LANTERN_SCRIPT_ATTRIBUTE:
      return module.attr(name);
    case LANTERN_SCRIPT_SCHEMA:
      return signature_of(module.get_method(name));
    case LANTERN_SCRIPT_GRAPH:
      return module.get_method(name).graph()->toString(/*print_source_locations=*/false);
    case LANTERN_SCRIPT_CODE:
      return code_of(module.get_method(name));
    case LANTERN_SCRIPT_NODES:
      return described(*module.get_method(name).graph()->block());
    default:
      fail(LANTERN_ERROR_VALUE, "there is no property with code ", property);
  }
}

class ArchiveInMemory final : public caffe2::serialize::ReadAdapterInterface {
 public:
  ArchiveInMemory(const void* data, size_t size)
      : data_(static_cast<const char*>(data)), size_(size) {}

  size_t size() const override { return size_; }

  size_t read(uint64_t position, void* target, size_t count, const char* /*what*/) const override {
    if (position >= size_) return 0;
    count = std::min<uint64_t>(count, size_ - position);
    std::memcpy(target, data_ + position, count);
    return count;
  }

 private:
  const char* data_;
  size_t size_;
};

Module module_for_function(jit::Function& function, const Unit& unit) {
  Module module = new_module(function.name(), unit, /*training=*/false);
  const std::shared_ptr<jit::Graph> graph = jit::toGraphFunction(function).graph()->copy();
  jit::Inline(*graph);
  graph->insertInput(0, "self")->setType(module.type());
  add_method(module, "forward", graph);
  // The graph alone knows no defaults.
  std::vector<c10::Argument> parameters = function.getSchema().arguments();
  parameters.insert(parameters.begin(), c10::Argument("self", module.type()));
  module.get_method("forward").function().setSchema(
      {"forward", "", std::move(parameters), function.getSchema().returns()});
  return module;
}

// The others are the interpreter's own instructions, which need a node of a graph.
bool is_callable(const jit::Operator& op) {
  return op.hasOperation() && !op.schema().is_vararg() && !op.schema().is_varret();
}

std::vector<std::shared_ptr<jit::Operator>> operators_named(const char* name) {
  auto found =
      name ? jit::getAllOperatorsFor(c10::Symbol::fromQualString(name)) : jit::getAllOperators();
  const auto is_not_callable = [](const auto& op) { return !is_callable(*op); };
  found.erase(std::remove_if(found.begin(), found.end(), is_not_callable), found.end());
  return found;
}

void release(lantern_script module) noexcept {
  // Freeing a GPU's tensors in a fork would call the driver.
  if (!fork_state.is_fork) delete module;
}

void create(const lantern_value* state, lantern_script* module) {
  *module = new lantern_script_s{module_from(*state, std::make_shared<jit::CompilationUnit>())};
}

void compile(const char* source, lantern_script* module) {
  const Untraced untraced;
  const auto unit = std::make_shared<jit::CompilationUnit>();
  std::vector<jit::Function*> functions;
  try {
    functions = unit->define(c10::QualifiedName("__torch__.functions"), std::string(source),
                             jit::nativeResolver(), nullptr);
  } catch (const std::exception& error) {
    fail(LANTERN_ERROR_VALUE, "`source` is not valid TorchScript: ", error.what());
  }
  Module all(c10::QualifiedName("__torch__.compiled.Functions"), unit);
  for (jit::Function* function : functions) {
    all.register_module(function->name(), module_for_function(*function, unit));
  }
  *module = new lantern_script_s{all};
}

void load(const void* archive, size_t size, const lantern_device* device, lantern_script* module) {
  const Untraced untraced;
  const auto target = device ? std::optional(device_of(*device)) : std::nullopt;
  *module =
      new lantern_script_s{jit::load(std::make_shared<ArchiveInMemory>(archive, size), target)};
}

void save(lantern_script module, int32_t for_mobile, lantern_tensor* archive) {
  const Untraced untraced;
  std::ostringstream stream;
  if (for_mobile) {
    module_of(module)._save_for_mobile(stream);
  } else {
    module_of(module).save(stream);
  }
  const auto bytes = std::make_shared<std::string>(stream.str());
  *archive = hand_over(at::from_blob(
      bytes->data(), {static_cast<int64_t>(bytes->size())}, [bytes](void*) {},
      at::TensorOptions(at::kByte)));
}

void skeleton(lantern_script module, lantern_script* copy) {
  const Untraced untraced;
  IValue::HashIdentityIValueMap replacements;
  for (const at::Tensor& tensor : state_tensors(module_of(module))) {
    replacements.emplace(tensor, at::empty({0}));
  }
  const IValue whole = module_of(module)._ivalue();
  *copy = new lantern_script_s{whole.deepcopy(replacements).toModule()};
}

void child(lantern_script module, const char* name, lantern_script* found) {
  const IValue value = module_of(module).attr(name, IValue());
  if (!value.isModule()) fail(LANTERN_ERROR_VALUE, "the module has no child `", name, "`");
  *found = new lantern_script_s{value.toModule()};
}

void property(lantern_script module, int32_t which, const char* name, lantern_value* value) {
  *value = to_host(property_of(module_of(module), which, name ? name : ""));
}

void state_set(lantern_script module, const lantern_value* state) {
  install_state(module_of(module), *state);
}

void attribute_set(lantern_script module, const char* name, const lantern_value* value) {
  const c10::TypePtr type = module_of(module).type()->findAttribute(name);
  if (!type) fail(LANTERN_ERROR_VALUE, "`", name, "` is fixed in the module's compiled code.");
  module_of(module).setattr(name, convert(*value, type, name));
}

void call(lantern_script handle, const char* name, const lantern_value* arguments,
          lantern_value* result, int32_t* reassigned) {
  // Its optimized graphs differentiate themselves, in the top layer only.
  refuse_in_transform("TorchScript cannot run",
                      "Use the function or module that it was made from.");
  Module& module = module_of(handle);
  const std::optional<jit::Method> method = module.find_method(name);
  if (!method) {
    fail(LANTERN_ERROR_NOT_IMPLEMENTED, "This script module has no method `", name, "`. ",
         "A trace records only the methods that it was asked for, and none of the children's.");
  }
  const c10::ArrayRef<c10::Argument> parameters = method->function().getSchema().arguments();
  const Match fit = match(parameters.slice(1), *arguments);
  if (!fit.problem.empty()) {
    fail(LANTERN_ERROR_TYPE, fit.problem, " The signature is ", signature_of(*method));
  }
  const auto run = [&] {
    try {
      // Calling the module itself also runs its hooks.
      return method->name() == "forward" ? module(fit.stack) : (*method)(fit.stack);
    } catch (const std::exception& error) {
      if (const auto message = guard_message(error)) fail(LANTERN_ERROR_VALUE, *message);
      throw;
    }
  };
  const std::vector<at::Tensor> before = state_tensors(module);
  const IValue value = jit::tracer::isTracing() ? call_in_trace(*method, fit.stack, run) : run();
  const std::vector<at::Tensor> after = state_tensors(module);
  *reassigned = !std::equal(before.begin(), before.end(), after.begin(), after.end(),
                            std::mem_fn(&at::Tensor::is_same));
  *result = to_host(value);
}

void operator_schemas(const char* name, lantern_value* schemas) {
  std::map<std::string, c10::List<std::string>> by_name;
  for (const auto& op : operators_named(name)) {
    by_name[op->schema().name()].push_back(c10::str(op->schema()));
  }
  c10::impl::GenericDict dict(c10::StringType::get(), c10::ListType::ofStrings());
  for (const auto& [key, overloads] : by_name) dict.insert(IValue(key), IValue(overloads));
  *schemas = to_host(dict);
}

void call_operator(const char* name, const lantern_value* arguments, lantern_value* result) {
  std::shared_ptr<jit::Operator> chosen;
  Match best;
  std::string problems;
  const char* dot = std::strchr(name, '.');
  for (const auto& op : operators_named(dot ? std::string(name, dot).c_str() : name)) {
    if (dot && op->schema().overload_name() != dot + 1) continue;
    Match fit = match(op->schema().arguments(), *arguments);
    if (!fit.problem.empty()) {
      problems += c10::str("\n  ", op->schema(), "\n    ", fit.problem);
    } else if (!chosen || fit.distance < best.distance) {
      chosen = op;
      best = std::move(fit);
    }
  }
  if (!chosen) fail(LANTERN_ERROR_TYPE, "No form of ", name, " takes these arguments:", problems);
  // A library's kernel may write without changing the tensor's version. See Note [Known ranges].
  for (size_t i = 0; i < best.stack.size(); ++i) {
    const c10::AliasInfo* alias = chosen->schema().arguments()[i].alias_info();
    if (!alias || !alias->isWrite()) continue;
    best.stack[i].visit([](const IValue& part) {
      if (part.isTensor()) forget_range(part.toTensor());
      return false;
    });
  }
  const auto run = [&]() -> IValue {
    std::vector<IValue> stack = best.stack;
    chosen->getOperation()(stack);
    if (stack.size() > 1) return c10::ivalue::Tuple::create(std::move(stack));
    return stack.empty() ? IValue() : std::move(stack.front());
  };
  *result = to_host(jit::tracer::isTracing() ? operator_in_trace(chosen->schema(), best.stack, run)
                                             : run());
}

void begin_with_table(lantern_script module, const lantern_value* arguments,
                      lantern_trace_notice notice, const lantern_api** api) {
  trace_begin(module, arguments, notice);
  *api = &tracing_table();
}

void define_by_mode(lantern_script handle, const char* name, const char* in_training,
                    const char* in_evaluation) {
  const Module& module = module_of(handle);
  const auto graph = std::make_shared<jit::Graph>();
  for (jit::Value* input : module.get_method(in_training).graph()->inputs()) {
    graph->addInput()->copyMetadata(input);
  }
  jit::Value* training = graph->insertGetAttr(graph->inputs().front(), kTraining);
  jit::Node* choice = graph->insertNode(graph->create(c10::prim::If, {training}));
  const auto add_branch = [&](const char* method) {
    jit::Block* block = choice->addBlock();
    jit::Node* node = block->appendNode(graph->create(c10::prim::CallMethod, graph->inputs()));
    node->s_(c10::attr::name, method);
    node->output()->setType(module.get_method(method).graph()->outputs().front()->type());
    block->registerOutput(node->output());
    return node->output()->type();
  };
  const c10::TypePtr first = add_branch(in_training);
  const c10::TypePtr second = add_branch(in_evaluation);
  choice->output()->setType(
      *first == *second ? first : c10::TypePtr(c10::UnionType::create({first, second})));
  graph->registerOutput(choice->output());
  add_method(module, name, graph);
}

}  // namespace
}  // namespace lantern::script

namespace lantern {

const void* script_table() noexcept {
  using namespace script;
  static constexpr lantern_script_api table{
      release_value,
      release,
      Guarded<create>::call,
      Guarded<compile>::call,
      Guarded<load>::call,
      Guarded<save>::call,
      Guarded<skeleton>::call,
      Guarded<child>::call,
      Guarded<property>::call,
      Guarded<state_set>::call,
      Guarded<attribute_set>::call,
      Guarded<call>::call,
      Guarded<operator_schemas>::call,
      Guarded<call_operator>::call,
      Guarded<begin_with_table>::call,
      Guarded<trace_sizes_read>::call,
      Guarded<trace_end>::call,
      trace_abandon,
      Guarded<define_by_mode>::call,
      Guarded<trace_place_set>::call,
      Guarded<trace_number>::call,
      Guarded<trace_freeze>::call,
      Guarded<trace_follow>::call,
      Guarded<trace_scope_set>::call,
  };
  return &table;
}

}  // namespace lantern
