#include "operator/entry.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <unordered_map>

#include "base/names.h"
#include "lifetime/guarded.h"
#include "operator/binding.h"

namespace torchr {
namespace {

// Either the body of an R function, or an operator with the means to read its wrapper's frame.
struct Entry {
  SEXP body = nullptr;
  SEXP defaults = nullptr;  // with a body: a pairlist of the formals that have one
  std::unique_ptr<Binding> binding;
  std::vector<SEXP> symbols;
  std::vector<SEXP> missing_calls;  // nullptr for a method's `self`, which is not a formal
};

struct AtenCall {
  std::vector<SEXP> tags;
  std::unique_ptr<Binding> binding;
};

// Both are keyed by R's interned strings.
std::unordered_map<SEXP, Entry> entries;
std::unordered_map<SEXP, std::vector<AtenCall>> aten_calls;

SEXP name_in(SEXP string) {
  if (TYPEOF(string) != STRSXP || XLENGTH(string) != 1) fail_wrong_type("name", "a string", string);
  return STRING_ELT(string, 0);
}

SEXP field(SEXP list, const char* name) {
  SEXP value = item_named(list, name);
  return value ? value : R_NilValue;
}

std::vector<std::string> strings_in(SEXP vector) {
  std::vector<std::string> strings;
  for (R_xlen_t i = 0; i < Rf_xlength(vector); ++i) {
    strings.emplace_back(CHAR(STRING_ELT(vector, i)));
  }
  return strings;
}

Role role_of(SEXP roles, const std::string& parameter) {
  const std::vector<std::string> parameters = strings_in(Rf_getAttrib(roles, R_NamesSymbol));
  const auto found = std::find(parameters.begin(), parameters.end(), parameter);
  if (found == parameters.end()) return Role::kPlain;
  const std::string role = strings_in(roles)[found - parameters.begin()];
  if (role == "dim") return Role::kDimension;
  return role == "position" ? Role::kPosition : Role::kPlain;
}

// From the result of operator_binding().
Entry operator_entry(SEXP description, bool is_method) {
  SEXP arguments = field(description, "arguments");
  SEXP variables = Rf_getAttrib(arguments, R_NamesSymbol);
  SEXP results = field(description, "results");
  SEXP missing = Rf_findFun(Rf_install("missing"), R_BaseEnv);

  Entry entry;
  std::vector<Formal> formals;
  for (R_xlen_t i = 0; i < Rf_xlength(arguments); ++i) {
    Formal formal{CHAR(STRING_ELT(variables, i)), CHAR(STRING_ELT(arguments, i)),
                  item_named(field(description, "defaults"), STRING_ELT(variables, i))};
    formal.role = role_of(field(description, "roles"), formal.parameter);
    SEXP symbol = Rf_install(formal.name.c_str());
    const bool is_receiver = is_method && formal.name == "self";
    entry.symbols.push_back(symbol);
    entry.missing_calls.push_back(is_receiver ? nullptr : constant(Rf_lang2(missing, symbol)));
    formals.push_back(std::move(formal));
  }
  std::vector<int> positions;
  for (R_xlen_t i = 0; i < Rf_xlength(results); ++i) {
    positions.push_back(static_cast<int>(whole_number_of(results, i, "results")) - 1);
  }
  entry.binding =
      std::make_unique<Binding>(strings_in(field(description, "operator")), formals, positions);
  return entry;
}

Entry& entry_for(SEXP string) {
  SEXP name = name_in(string);
  const auto found = entries.find(name);
  if (found != entries.end()) return found->second;

  const Protected resolved(call_r("resolve_entry", {string}));
  Entry entry;
  if (TYPEOF(resolved) == LANGSXP) {
    entry.body = resolved;
    entry.defaults = constant(call_r("entry_defaults", {string}));
  } else {
    entry = operator_entry(resolved, CHAR(name)[0] == '$');
  }
  constant(resolved);
  return entries.emplace(constant(name), std::move(entry)).first->second;
}

Binding& aten_binding(SEXP string, const SEXP* tags, size_t count) {
  SEXP name = name_in(string);
  const auto [found, is_new] = aten_calls.try_emplace(name);
  if (is_new) constant(name);
  for (const AtenCall& call : found->second) {
    if (std::equal(call.tags.begin(), call.tags.end(), tags, tags + count)) return *call.binding;
  }
  std::vector<Formal> formals(count);
  for (size_t i = 0; i < count; ++i) {
    if (tags[i] != R_NilValue) formals[i].name = formals[i].parameter = CHAR(PRINTNAME(tags[i]));
  }
  auto binding = std::make_unique<Binding>(std::vector<std::string>{CHAR(name)}, formals);
  return *found->second.emplace_back(AtenCall{{tags, tags + count}, std::move(binding)}).binding;
}

struct Arithmetic {
  const char* symbol;
  const char* aten;
  const char* mirrored;  // the operator that gives the same with the operands swapped
  bool adds_dimension;   // even when the R value is on the right
};

constexpr std::array<Arithmetic, 15> kArithmetic{{
    {"+", "add", "add", false},
    {"-", "sub", nullptr, false},
    {"*", "mul", "mul", false},
    {"/", "div", nullptr, false},
    {"^", "pow", nullptr, false},
    {"%%", "remainder", nullptr, false},
    {"%/%", "div.Tensor_mode", nullptr, false},
    {"==", "eq", "eq", true},
    {"!=", "ne", "ne", false},
    {"<", "lt", "gt", true},
    {"<=", "le", "ge", true},
    {">", "gt", "lt", true},
    {">=", "ge", "le", true},
    {"&", "logical_and", "logical_and", true},
    {"|", "logical_or", "logical_or", true},
}};

struct ArithmeticBindings {
  const Arithmetic& rule;
  Binding direct;
  std::optional<Binding> mirrored;
};

Binding arithmetic_binding(const Arithmetic& rule, bool mirrored) {
  std::vector<Formal> formals{{mirrored ? "e2" : "e1", ""}, {mirrored ? "e1" : "e2", ""}};
  if (std::string_view(rule.symbol) == "%/%") {
    formals.push_back({"", "rounding_mode", constant(Rf_mkString("floor"))});
  }
  return {{mirrored ? rule.mirrored : rule.aten}, formals};
}

ArithmeticBindings& arithmetic_for(SEXP symbol) {
  static std::map<SEXP, ArithmeticBindings> known;
  const auto found = known.find(symbol);
  if (found != known.end()) return found->second;
  for (const Arithmetic& rule : kArithmetic) {
    if (std::string_view(rule.symbol) != CHAR(symbol)) continue;
    ArithmeticBindings bindings{rule, arithmetic_binding(rule, false), std::nullopt};
    if (rule.mirrored) bindings.mirrored = arithmetic_binding(rule, true);
    return known.emplace(constant(symbol), std::move(bindings)).first->second;
  }
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "`", CHAR(symbol), "` is not defined for tensors.");
}

// A stub that an earlier version saved lacks the arguments that have been added since.
void complete_frame(SEXP defaults, SEXP frame) {
  for (SEXP cell = defaults; cell != R_NilValue; cell = CDR(cell)) {
    if (R_existsVarInFrame(frame, TAG(cell))) continue;
    SEXP call = PROTECT(Rf_lang3(Rf_install("supply_default"), cell, frame));
    Rf_eval(call, package_env());
    UNPROTECT(1);
  }
}

SEXP enter_in_trace(SEXP name, SEXP frame) {
  SEXP call = PROTECT(Rf_lang3(Rf_install("traced_entry"), name, frame));
  SEXP body = PROTECT(Rf_eval(call, package_env()));
  SEXP result = Rf_eval(body, frame);
  UNPROTECT(2);
  return result;
}

}  // namespace

void forget_entries() { entries.clear(); }

// R code runs here with no C++ object alive, so that it may jump out freely.
SEXP enter(SEXP /*call*/, SEXP /*op*/, SEXP arguments, SEXP frame) {
  const Entry* entry = nullptr;
  guarded([&] {
    entry = &entry_for(CADR(arguments));
    return R_NilValue;
  });
  if (entry->body) {
    complete_frame(entry->defaults, frame);
    return untraced_api ? enter_in_trace(CADR(arguments), frame) : Rf_eval(entry->body, frame);
  }

  std::array<SEXP, kMostArguments> values;
  for (size_t i = 0; i < entry->symbols.size(); ++i) {
    SEXP missing = entry->missing_calls[i];
    const bool is_left_out = missing && (!R_existsVarInFrame(frame, entry->symbols[i]) ||
                                         LOGICAL_ELT(Rf_eval(missing, frame), 0));
    values[i] = is_left_out ? nullptr : Rf_eval(entry->symbols[i], frame);
  }
  SEXP result = guarded([&] { return entry->binding->call(values.data()); });
  if (result != R_NilValue) return visible(result);
  static SEXP nothing = constant(Rf_lang1(Rf_install("invisible")));
  return Rf_eval(nothing, R_BaseEnv);
}

SEXP aten(SEXP arguments) {
  return guarded([&] {
    std::array<SEXP, kMostArguments> tags;
    std::array<SEXP, kMostArguments> values;
    size_t count = 0;
    for (SEXP cell = CDDR(arguments); cell != R_NilValue; cell = CDR(cell), ++count) {
      if (count == kMostArguments) fail(LANTERN_ERROR_TYPE, "There are too many arguments.");
      tags[count] = TAG(cell);
      values[count] = CAR(cell);
    }
    return aten_binding(CADR(arguments), tags.data(), count).call(values.data());
  });
}

SEXP arithmetic(SEXP symbol, SEXP e1, SEXP e2) {
  ArithmeticBindings& bindings = arithmetic_for(name_in(symbol));
  const bool value_on_left = !is_tensor(e1);
  const bool swaps = value_on_left && bindings.mirrored;
  const std::array<SEXP, 3> values{swaps ? e2 : e1, swaps ? e1 : e2, nullptr};
  SEXP result = (swaps ? *bindings.mirrored : bindings.direct).call(values.data());

  // Existing code relies on these results having a dimension.
  const bool needs_dimension = value_on_left || (bindings.rule.adds_dimension && !is_tensor(e2));
  if (!needs_dimension) return result;
  if (!untraced_api && info_of(tensor_of(result, "result")).rank > 0) return result;
  static Binding at_least_1d = positional("atleast_1d.default", 1);
  const Protected scalar(result);
  return at_least_1d.call(&result);
}

}  // namespace torchr
