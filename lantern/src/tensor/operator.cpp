#include "tensor/operator.h"

#include <ATen/TracerMode.h>
#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <forward_list>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/deep_graphs.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/value.h"
#include "base/wrappers.h"
#include "checks/preconditions.h"
#include "checks/range_rules.h"
#include "transform/plain_forms.h"

namespace lantern {
namespace {

// A parsed schema says `str` for both text and dimension names, which are boxed differently.
bool names_dimensions(std::string_view parameter) {
  constexpr std::array<std::string_view, 11> names{"dim",       "dims",    "dim0",    "dim1",
                                                   "dim2",      "names",   "out_dim", "outdim",
                                                   "start_dim", "end_dim", "order"};
  return std::find(names.begin(), names.end(), parameter) != names.end();
}

int32_t kind_of(const c10::Type& type, bool is_dimension) {
  switch (type.kind()) {
    case c10::TypeKind::TensorType:
      return LANTERN_KIND_TENSOR;
    case c10::TypeKind::BoolType:
    case c10::TypeKind::SymBoolType:
      return LANTERN_KIND_BOOL;
    case c10::TypeKind::IntType:
    case c10::TypeKind::SymIntType:
      return LANTERN_KIND_INT;
    case c10::TypeKind::FloatType:
      return LANTERN_KIND_DOUBLE;
    case c10::TypeKind::NumberType:
      return LANTERN_KIND_SCALAR;
    case c10::TypeKind::StringType:
      return is_dimension ? LANTERN_KIND_DIMNAME : LANTERN_KIND_STRING;
    case c10::TypeKind::DeviceObjType:
      return LANTERN_KIND_DEVICE;
    case c10::TypeKind::GeneratorType:
      return LANTERN_KIND_GENERATOR;
    case c10::TypeKind::ScalarTypeType:
      return LANTERN_KIND_DTYPE;
    case c10::TypeKind::LayoutType:
      return LANTERN_KIND_LAYOUT;
    case c10::TypeKind::MemoryFormatType:
      return LANTERN_KIND_MEMORY_FORMAT;
    case c10::TypeKind::QSchemeType:
      return LANTERN_KIND_QSCHEME;
    default:
      return LANTERN_KIND_UNSUPPORTED;
  }
}

lantern_parameter describe(const c10::Argument& argument, bool is_builtin) {
  lantern_parameter parameter{};
  parameter.name = argument.name().c_str();
  parameter.list_size = argument.N().value_or(0);

  c10::TypePtr type = argument.real_type();
  const auto unwrap = [&](c10::TypeKind wrapper, uint32_t flag) {
    if (type->kind() != wrapper) return;
    type = type->containedType(0);
    parameter.flags |= flag;
  };
  unwrap(c10::TypeKind::OptionalType, LANTERN_PARAMETER_OPTIONAL);
  unwrap(c10::TypeKind::ListType, LANTERN_PARAMETER_LIST);
  unwrap(c10::TypeKind::OptionalType, LANTERN_PARAMETER_OPTIONAL_ITEMS);
  parameter.kind = kind_of(*type, is_builtin && names_dimensions(argument.name()));

  if (argument.kwarg_only()) parameter.flags |= LANTERN_PARAMETER_KEYWORD_ONLY;
  if (argument.is_out()) parameter.flags |= LANTERN_PARAMETER_OUT;
  if (argument.alias_info() && argument.alias_info()->isWrite()) {
    parameter.flags |= LANTERN_PARAMETER_WRITTEN;
  }
  if (const auto& fallback = argument.default_value()) {
    parameter.flags |= LANTERN_PARAMETER_HAS_DEFAULT;
    parameter.default_value = unbox(*fallback, parameter.kind);
  }
  return parameter;
}

// libtorch may leave a reduced loss in the memory of all its terms, which a host with a garbage
// collector would hold for long.
void shed_unreduced_values(const at::Tensor& loss) {
  constexpr size_t kWorthACopy = size_t{256} << 10U;
  if (!loss.has_storage() || loss.dim() > 0 || loss.use_count() > 1) return;
  if (loss.storage().nbytes() < kWorthACopy || !loss.storage().unique()) return;
  const at::tracer::impl::NoTracerDispatchMode no_trace;
  loss.set_data(loss.detach().clone());
}

struct Operator : lantern_operator {
  explicit Operator(c10::OperatorHandle found)
      : lantern_operator{},
        handle(std::move(found)),
        text(c10::str(handle.schema())),
        range_rules(handle.schema()),
        is_loss(is_among("*_loss binary_cross_entropy*", handle.schema())),
        drops_history(handle.schema().name() == "aten::detach_"),
        plain_form(handle) {
    const c10::FunctionSchema& source = handle.schema();
    const bool is_builtin = source.name().rfind("aten::", 0) == 0;
    for (const auto& each : source.arguments()) described.push_back(describe(each, is_builtin));
    for (const auto& each : source.returns()) described.push_back(describe(each, is_builtin));
    name = source.name().c_str();
    overload = source.overload_name().c_str();
    schema = text.c_str();
    parameters = described.data();
    parameter_count = source.arguments().size();
    results = parameters + parameter_count;
    result_count = source.returns().size();
    flags = handle.hasTag(at::Tag::pointwise) ? LANTERN_OPERATOR_POINTWISE : 0;
    preconditions = preconditions_of(source);
  }

  c10::OperatorHandle handle;
  std::string text;
  RangeRules range_rules;
  bool is_loss;
  bool drops_history;
  transform::PlainForm plain_form;
  std::vector<lantern_parameter> described;  // parameters, then results
  std::vector<Precondition> preconditions;
};

// A library that is loaded later may add operators, and overloads to those that are known.
struct AdditionWatch final : c10::OpRegistrationListener {
  explicit AdditionWatch(std::atomic<bool>& flag) : has_news(flag) {}
  void onOperatorRegistered(const c10::OperatorHandle& /*op*/) override { has_news = true; }
  void onOperatorDeregistered(const c10::OperatorHandle& /*op*/) override {}
  std::atomic<bool>& has_news;
};

using Overloads = std::vector<const lantern_operator*>;

class Catalog {
 public:
  Catalog() { hold_across_forks(mutex_); }

  const Overloads& find(const std::string& name) {
    const std::lock_guard<std::mutex> lock(mutex_);
    refresh();
    static const Overloads none;
    const auto known = overload_names_.find(name);
    if (known == overload_names_.end()) return none;
    std::forward_list<Overloads>& versions = described_[name];
    if (versions.empty() || versions.front().size() < known->second.size()) {
      Overloads overloads;
      for (const std::string& overload : known->second) {
        auto handle = c10::Dispatcher::singleton().findSchema({name, overload});
        if (handle) overloads.push_back(new Operator(std::move(*handle)));
      }
      versions.push_front(std::move(overloads));
    }
    return versions.front();
  }

  c10::List<std::string> names() {
    const std::lock_guard<std::mutex> lock(mutex_);
    refresh();
    c10::List<std::string> result;
    for (const auto& entry : overload_names_) result.push_back(entry.first);
    return result;
  }

 private:
  void refresh() {
    if (!has_news_.exchange(false)) return;
    auto& dispatcher = c10::Dispatcher::singleton();
    for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
      if (dispatcher.findSchema(name)) overload_names_[name.name].insert(name.overload_name);
    }
  }

  std::mutex mutex_;
  std::map<std::string, std::set<std::string>> overload_names_;
  // The latest comes first. Hosts may still hold the others.
  std::map<std::string, std::forward_list<Overloads>> described_;
  std::atomic<bool> has_news_{true};
  c10::RegistrationHandleRAII watch_ = c10::Dispatcher::singleton().addRegistrationListener(
      std::make_unique<AdditionWatch>(has_news_));
};

// Never destroyed: hosts keep its descriptions for the life of the process.
Catalog& catalog() {
  static auto* const instance = new Catalog;
  return *instance;
}

c10::IValue default_of(const c10::Argument& argument) {
  const auto& fallback = argument.default_value();
  if (!fallback) fail(LANTERN_ERROR_TYPE, "argument `", argument.name(), "` has no default");
  return *fallback;
}

}  // namespace

void operator_names(lantern_value* names) { *names = unbox(catalog().names()); }

void operator_find(const char* name, const lantern_operator* const** overloads, size_t* count) {
  const auto& found = catalog().find(name);
  *overloads = found.data();
  *count = found.size();
}

void operator_call(const lantern_operator* op, const lantern_value* arguments,
                   size_t argument_count, lantern_value* results) {
  if (!op) fail(LANTERN_ERROR_VALUE, "the operator is null");
  if (argument_count != op->parameter_count) {
    fail(LANTERN_ERROR_TYPE, op->name, " takes ", op->parameter_count, " arguments, not ",
         argument_count);
  }
  const auto& known = *static_cast<const Operator*>(op);
  const c10::OperatorHandle& handle = known.handle;

  torch::jit::Stack stack;
  stack.reserve(std::max(argument_count, op->result_count));
  for (size_t i = 0; i < argument_count; ++i) {
    stack.push_back(arguments[i].kind == LANTERN_KIND_DEFAULT
                        ? default_of(handle.schema().arguments()[i])
                        : box(arguments[i], op->parameters[i]));
  }
  const Call call{handle.schema(), stack};
  if (!known.preconditions.empty()) check_preconditions(known.preconditions, call);
  if (known.drops_history) free_without_recursion(stack[0].toTensor());
  const RangeRules::Forecast ranges = known.range_rules.before(call);
  if (is_transforming()) {
    known.plain_form.call(handle, stack);
  } else {
    handle.callBoxed(stack);
  }
  known.range_rules.after(ranges, stack);
  if (known.is_loss && stack[0].isTensor()) shed_unreduced_values(stack[0].toTensor());

  size_t written = 0;
  try {
    for (; written < op->result_count; ++written) {
      results[written] = unbox(std::move(stack.at(written)), op->results[written].kind);
    }
  } catch (...) {
    while (written > 0) value_release(&results[--written]);
    throw;
  }
}

}  // namespace lantern
