#include "script/numbers.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace lantern::script {
namespace {

namespace jit = torch::jit;
using c10::IValue;
using jit::Value;
using Values = std::vector<Value*>;

constexpr std::string_view kOpening = "The trace froze ";

bool is_int(const Value* value) { return value->type()->kind() == c10::TypeKind::IntType; }
bool is_bool(const Value* value) { return value->type()->kind() == c10::TypeKind::BoolType; }

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

// Whole numbers are ints in the graph, whatever their type in the host. Up to this size, they stay
// far from where the two would differ.
bool is_small_whole(double x) { return x == std::trunc(x) && std::abs(x) < 1e12; }

double as_double(const IValue& x) { return x.toScalar().toDouble(); }

Value* call(jit::Graph& graph, const std::string& name, const Values& operands) {
  const std::vector<jit::NamedValue> arguments(operands.begin(), operands.end());
  return graph.insert(c10::Symbol::fromQualString(name), arguments);
}

// Null where the interpreter's result could differ from the host's.
Value* arithmetic(jit::Graph& graph, std::string_view operation, Values operands) {
  const std::string aten = c10::str("aten::", operation);
  if (is_one_of(operation, {"__and__", "__or__", "__not__"})) {
    return std::all_of(operands.begin(), operands.end(), is_bool) ? call(graph, aten, operands)
                                                                  : nullptr;
  }
  for (Value*& x : operands) x = is_bool(x) ? call(graph, "aten::Int", {x}) : x;
  const bool are_ints = std::all_of(operands.begin(), operands.end(), is_int);
  if (operation == "identity") return operands[0];
  if (are_ints && is_one_of(operation, {"floor", "ceil", "round", "trunc"})) return operands[0];
  if (is_one_of(operation, {"floordiv", "remainder"})) {
    if (!are_ints) return nullptr;
    Value* quotient = call(graph, "aten::floordiv", operands);
    if (operation == "floordiv") return quotient;
    // The interpreter's own remainder ends the process on a divisor of 0.
    return call(graph, "aten::sub",
                {operands[0], call(graph, "aten::mul", {quotient, operands[1]})});
  }
  if (is_one_of(operation, {"min", "max"})) {
    // These pass on a NaN only from the second place.
    const auto may_be_nan = [](Value* x) { return !is_int(x) && !jit::toIValue(x); };
    if (may_be_nan(operands[0])) std::swap(operands[0], operands[1]);
    if (may_be_nan(operands[0])) return nullptr;
  }
  if (!are_ints || is_one_of(operation, {"div", "pow", "sqrt", "log", "exp"})) {
    for (Value*& x : operands) x = is_int(x) ? call(graph, "aten::Float", {x}) : x;
  }
  if (operation == "trunc") {
    // Unlike a cast, these refuse a NaN.
    Value* zero = graph.insertConstant(0.0);
    return call(graph, "aten::add",
                {call(graph, "aten::floor", {call(graph, "prim::max", {zero, operands[0]})}),
                 call(graph, "aten::ceil", {call(graph, "prim::min", {zero, operands[0]})})});
  }
  const bool is_prim = is_one_of(operation, {"min", "max", "abs"});
  return call(graph, is_prim ? c10::str("prim::", operation) : aten, operands);
}

// Checks of arguments ask these of every size. Answering them here keeps them out of the graph.
bool has_fixed_answer(std::string_view operation, const Values& operands) {
  if (is_one_of(operation, {"isnan", "isfinite"})) {
    return is_int(operands[0]) || is_bool(operands[0]);
  }
  if (!is_one_of(operation, {"eq", "ne", "lt", "le", "gt", "ge"})) return false;
  const std::optional<IValue> limit = jit::toIValue(operands[1]);
  const bool is_infinite = limit && limit->isDouble() && std::isinf(limit->toDouble());
  return is_int(operands[0]) && (operands[0] == operands[1] || is_infinite);
}

}  // namespace

TracedNumbers::Number& TracedNumbers::at(int64_t number) {
  if (number < 1 || number > static_cast<int64_t>(numbers_.size())) {
    fail(LANTERN_ERROR_VALUE, "the trace has no number ", number);
  }
  return numbers_[number - 1];
}

int64_t TracedNumbers::add(Value* value, IValue example, std::string subject) {
  if (is_int(value) && !example.isInt()) example = example.toScalar().toLong();
  numbers_.push_back({value, std::move(example), std::move(subject)});
  return static_cast<int64_t>(numbers_.size());
}

int64_t TracedNumbers::compute(std::string_view operation, const std::vector<Entry>& operands,
                               const IValue& example, const std::string& subject) {
  Values values;
  std::vector<int64_t> numbers;
  for (const Entry& operand : operands) {
    if (operand.value->kind == LANTERN_KIND_TRACED) {
      values.push_back(at(numbers.emplace_back(operand.value->as.integer)).value);
      continue;
    }
    const IValue constant = infer(*operand.value);
    const bool is_whole = constant.isDouble() && is_small_whole(constant.toDouble());
    values.push_back(graph_.insertConstant(is_whole ? constant.toScalar().toLong() : constant));
  }
  if (numbers.empty() || has_fixed_answer(operation, values)) return LANTERN_NUMBER_CONSTANT;
  Value* result = arithmetic(graph_, operation, values);
  if (!result || (is_int(result) && !is_small_whole(as_double(example)))) {
    return LANTERN_NUMBER_UNKNOWN;
  }
  if (result == at(numbers.front()).value) return numbers.front();
  const int64_t number = add(result, example, subject);
  at(number).operands = std::move(numbers);
  return number;
}

void TracedNumbers::freeze(int64_t number) {
  Number& frozen = at(number);
  // A computed fraction might differ from the host's in its last bit.
  if (frozen.operands.empty() || is_int(frozen.value) || is_bool(frozen.value)) {
    frozen.is_frozen = true;
  } else {
    for (const int64_t operand : frozen.operands) freeze(operand);
  }
}

void TracedNumbers::freeze(Value* value, IValue example,
                           const std::optional<std::string>& subject) {
  if (subject) freeze(add(value, std::move(example), *subject));
}

Value* TracedNumbers::as_argument(int64_t number, const IValue& given, bool is_position) {
  const Number source = at(number);
  const double example = as_double(source.example);
  const bool is_plain = (given.isInt() || given.isDouble()) && !is_bool(source.value);
  const double shift = is_plain ? example - as_double(given) : NAN;
  if (shift != 0 && !(shift == 1 && is_position && example > 0)) {
    freeze(number);
    return nullptr;
  }
  Value* value = source.value;
  if (given.isDouble()) return is_int(value) ? call(graph_, "aten::Float", {value}) : value;
  if (!is_int(value)) {
    value = call(graph_, "aten::floor", {value});
    freeze(call(graph_, "aten::eq", {call(graph_, "aten::Float", {value}), source.value}), true,
           "the wholeness of " + source.subject);
  }
  if (!is_position) return value;
  const char* side = example > 0 ? "aten::gt" : example < 0 ? "aten::lt" : "aten::eq";
  freeze(call(graph_, side, {value, graph_.insertConstant(0)}), true,
         "the sign of " + source.subject);
  return shift == 0 ? value : call(graph_, "aten::sub", {value, graph_.insertConstant(1)});
}

void TracedNumbers::insert_guards() {
  for (const Number& number : numbers_) {
    if (number.is_frozen) insert_guard(number);
  }
}

// Straight after the number, so that no operator can fail before it with a less helpful error.
void TracedNumbers::insert_guard(const Number& number) {
  const jit::WithInsertPoint after(number.value->node()->next());
  const jit::WithCurrentScope scope(graph_, number.value->node()->scope());
  Value* value = number.value;
  const bool is_nan = number.example.isDouble() && std::isnan(number.example.toDouble());
  Value* holds = is_nan ? call(graph_, "aten::isnan", {value})
                        : call(graph_, "aten::eq", {value, graph_.insertConstant(number.example)});
  jit::Node* choice = graph_.insertNode(graph_.create(c10::prim::If, {holds}, 0));
  choice->addBlock();
  const jit::WithInsertPoint otherwise(choice->addBlock());

  const std::string cause = c10::str(kOpening, number.subject, ", as R code depended on it. ");
  const std::string remedy = ". Trace again on these arguments, or use `jit_compile()`.";
  Value* message = nullptr;
  if (is_bool(value)) {
    message = graph_.insertConstant(cause + "It now differs from the example's" + remedy);
  } else {
    const std::string change = c10::str("It was ", number.example, " for the example and is now ");
    message = call(graph_, "aten::add",
                   {graph_.insertConstant(cause + change), call(graph_, "aten::str", {value})});
    message = call(graph_, "aten::add", {message, graph_.insertConstant(remedy)});
  }
  graph_.insertNode(
      graph_.create(c10::prim::RaiseException, {message, graph_.insertConstant(IValue())}, 0));
}

std::optional<std::string> guard_message(const std::exception& error) {
  // The lines before the last quote the code, and so perhaps a guard that has held.
  std::string_view text = error.what();
  text = text.substr(0, text.find_last_not_of('\n') + 1);
  text.remove_prefix(text.rfind('\n') + 1);
  const size_t start = text.find(kOpening);
  if (start == std::string_view::npos) return std::nullopt;
  return std::string(text.substr(start));
}

}  // namespace lantern::script
