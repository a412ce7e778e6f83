#include "script/nodes.h"

#include <initializer_list>
#include <utility>

namespace lantern::script {
namespace {

namespace jit = torch::jit;
using c10::IValue;

IValue fields(std::initializer_list<std::pair<const char*, IValue>> entries) {
  c10::impl::GenericDict dict(c10::StringType::get(), c10::AnyType::get());
  for (const auto& [name, value] : entries) dict.insert(IValue(name), value);
  return dict;
}

template <typename Items, typename Describe>
IValue each(const Items& items, Describe describe) {
  c10::impl::GenericList list(c10::AnyType::get());
  for (const auto& item : items) list.push_back(describe(item));
  return list;
}

IValue id_of(const jit::Value* value) { return c10::str(value->unique()); }
IValue type_of(const jit::Value* value) { return value->type()->annotation_str(); }
IValue name_of(const c10::Argument& parameter) { return parameter.name(); }

IValue is_written(const c10::Argument& parameter) {
  return parameter.alias_info() && parameter.alias_info()->isWrite();
}

IValue value_of(const jit::Node* node) {
  if (node->kind() == c10::prim::Constant) return jit::toIValue(node->output()).value_or(IValue());
  return node->hasAttribute(c10::attr::name) ? IValue(node->s(c10::attr::name)) : IValue();
}

IValue described_node(const jit::Node* node) {
  const c10::FunctionSchema* schema = node->maybeSchema();
  const std::vector<c10::Argument> none;
  const std::vector<c10::Argument>& parameters = schema ? schema->arguments() : none;
  return fields({
      {"kind", node->kind().toQualString()},
      {"overload", schema ? IValue(schema->overload_name()) : IValue()},
      {"parameters", each(parameters, name_of)},
      {"written", each(parameters, is_written)},
      {"inputs", each(node->inputs(), id_of)},
      {"outputs", each(node->outputs(), id_of)},
      {"types", each(node->outputs(), type_of)},
      {"value", value_of(node)},
      {"is_random", node->isNondeterministic()},
      {"scope", node->scopeName()},
      {"blocks", each(node->blocks(), [](const jit::Block* block) { return described(*block); })},
  });
}

}  // namespace

IValue described(const jit::Block& block) {
  return fields({{"inputs", each(block.inputs(), id_of)},
                 {"nodes", each(block.nodes(), described_node)},
                 {"outputs", each(block.outputs(), id_of)}});
}

}  // namespace lantern::script
