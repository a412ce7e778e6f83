#include "operator/binding.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>

#include "base/constants.h"
#include "base/device_gate.h"
#include "lifetime/collection.h"
#include "script/numbers.h"
#include "tensor/random.h"

namespace torchr {
namespace {

std::optional<lantern_device> default_device;

bool any_parameter(const lantern_operator& op, uint32_t flag) {
  return std::any_of(op.parameters, op.parameters + op.parameter_count,
                     [=](const lantern_parameter& parameter) { return parameter.flags & flag; });
}

int position_of(const lantern_operator& op, const std::string& parameter) {
  for (size_t i = 0; i < op.parameter_count; ++i) {
    if (parameter == op.parameters[i].name) return static_cast<int>(i);
  }
  return -1;
}

// A GPU reads a number from the CPU only in unary and binary kernels, and in where().
NumberAs number_as_for(const lantern_operator& op) {
  if (!(op.flags & LANTERN_OPERATOR_POINTWISE)) return NumberAs::kVector;
  // lerp() and heaviside() want both operands in one dtype.
  if (position_of(op, "end") >= 0 || position_of(op, "values") >= 0) return NumberAs::kScalar;
  const auto inputs = std::count_if(
      op.parameters, op.parameters + op.parameter_count, [](const lantern_parameter& parameter) {
        return parameter.kind == LANTERN_KIND_TENSOR && !(parameter.flags & LANTERN_PARAMETER_OUT);
      });
  return inputs <= 2 || position_of(op, "condition") >= 0 ? NumberAs::kWeak : NumberAs::kScalar;
}

// Such as the int64 of tril_indices(). Given none at all, its kernels differ from device to device.
bool has_own_dtype(const lantern_parameter& parameter) {
  return parameter.default_value.kind == LANTERN_KIND_DTYPE;
}

lantern_tensor first_tensor(SEXP value, Sort sort, const std::string& name) {
  const char* argument = name.empty() ? "self" : name.c_str();
  if (sort == Sort::kTensor) return tensor_of(value, argument);
  for (R_xlen_t i = 0; sort == Sort::kTensorList && i < XLENGTH(value); ++i) {
    if (is_tensor(VECTOR_ELT(value, i))) return tensor_of(VECTOR_ELT(value, i), argument);
  }
  return nullptr;
}

// What R's settings put in place of an argument that was not given.
void apply_ambient(lantern_value& value, const lantern_parameter& parameter, lantern_tensor peer) {
  if (parameter.kind == LANTERN_KIND_DEVICE && default_device && !peer) {
    value.kind = LANTERN_KIND_DEVICE;
    value.as.device = usable(*default_device);
  } else if (parameter.kind == LANTERN_KIND_GENERATOR && implicit_generator() &&
             (!peer || info_of(peer).device.type == LANTERN_CPU)) {
    value.kind = LANTERN_KIND_GENERATOR;
    value.as.generator = implicit_generator();
  }
}

// A creation function names its device after its generator, and the implicit one is the CPU's.
void drop_implicit_generator_off_cpu(lantern_value* begin, lantern_value* end) {
  const auto is_off_cpu = [](const lantern_value& value) {
    return value.kind == LANTERN_KIND_DEVICE && value.as.device.type != LANTERN_CPU;
  };
  if (std::none_of(begin, end, is_off_cpu)) return;
  for (lantern_value* value = begin; value != end; ++value) {
    if (value->kind == LANTERN_KIND_GENERATOR && value->as.generator == implicit_generator()) {
      value->kind = LANTERN_KIND_NONE;
    }
  }
}

void add_one(lantern_value& value) {
  if (value.kind == LANTERN_KIND_LIST) {
    std::for_each(value.as.list.items, value.as.list.items + value.as.list.size, add_one);
  }
  if (value.kind != LANTERN_KIND_TENSOR) return;
  if (!(info_of(value.as.tensor).flags & LANTERN_TENSOR_DEFINED)) return;
  // Not in place: the graph may have saved the positions for the backward pass.
  static const lantern_operator* const add = find_overloads("add.Scalar").front();
  std::array<lantern_value, 3> arguments{value, {LANTERN_KIND_INT, {}}, {LANTERN_KIND_DEFAULT, {}}};
  arguments[1].as.integer = 1;
  OwnedValue sum;
  allocating(
      [&] { return lantern().operator_call(add, arguments.data(), arguments.size(), &sum); });
  std::swap(value.as.tensor, sum.as.tensor);
}

class Results {
 public:
  explicit Results(size_t count) : count_(count) {
    if (count > values_.size()) fail(LANTERN_ERROR_NOT_IMPLEMENTED, "Too many results.");
    for (size_t i = 0; i < count; ++i) values_[i].kind = LANTERN_KIND_NONE;
  }
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results() {
    for (size_t i = 0; i < count_; ++i) loaded_api->value_release(&values_[i]);
  }

  lantern_value* data() { return values_.data(); }

  SEXP to_r() {
    if (count_ <= 1) return count_ == 1 ? value_to_r(values_[0]) : R_NilValue;
    const Protected list(Rf_allocVector(VECSXP, static_cast<R_xlen_t>(count_)));
    for (R_xlen_t i = 0; i < XLENGTH(list); ++i) SET_VECTOR_ELT(list, i, value_to_r(values_[i]));
    return list;
  }

 private:
  std::array<lantern_value, 16> values_;
  size_t count_;
};

SEXP with_requires_grad(SEXP result, SEXP flag) {
  if (!flag || flag == R_NilValue) return result;
  if (TYPEOF(flag) == LGLSXP && XLENGTH(flag) == 1 && LOGICAL_ELT(flag, 0) == 0) return result;
  static Binding require = positional("requires_grad_", 2);
  const Protected tensor(result);
  const std::array<SEXP, 2> values{tensor, flag};
  return require.call(values.data());
}

}  // namespace

std::vector<const lantern_operator*> find_overloads(const std::string& name) {
  const size_t dot = name.find('.');
  std::string base = name.substr(0, dot);
  if (base.find("::") == std::string::npos) base = "aten::" + base;
  const lantern_operator* const* all = nullptr;
  size_t count = 0;
  check(lantern().operator_find(base.c_str(), &all, &count));

  std::vector<const lantern_operator*> found;
  std::copy_if(all, all + count, std::back_inserter(found), [&](const lantern_operator* op) {
    if (dot == std::string::npos) return !any_parameter(*op, LANTERN_PARAMETER_OUT);
    return name.substr(dot + 1) == (*op->overload ? op->overload : "default");
  });
  return found;
}

Binding::Binding(const std::vector<std::string>& operators, std::vector<Formal> formals,
                 std::vector<int> position_results)
    : formals_(std::move(formals)), position_results_(std::move(position_results)) {
  if (formals_.size() > kMostArguments) fail(LANTERN_ERROR_TYPE, "There are too many arguments.");
  for (const std::string& name : operators) {
    for (const lantern_operator* op : find_overloads(name)) {
      if (op->parameter_count > kMostArguments) continue;
      Overload& overload = overloads_.emplace_back(Overload{op, {}});
      int next = 0;
      for (const Formal& formal : formals_) {
        int parameter = formal.parameter.empty() ? next++ : position_of(*op, formal.parameter);
        if (parameter >= static_cast<int>(op->parameter_count)) parameter = -1;
        overload.parameter_of.push_back(parameter);
      }
    }
  }
  // A release may lack some of the overloads that are listed.
  if (overloads_.empty()) {
    call_r("missing_operator_error", {Protected(Rf_mkString(operators.at(0).c_str()))});
  }
  for (int i = 0; i < static_cast<int>(formals_.size()); ++i) {
    if (formals_[i].parameter == "requires_grad" && overloads_.at(0).parameter_of[i] < 0) {
      requires_grad_ = i;
    }
  }
}

Binding positional(const std::string& name, size_t count) {
  return {{name}, std::vector<Formal>(count)};
}

SEXP converted(SEXP tensor, int32_t dtype) {
  static Binding to = positional("to.dtype", 2);
  const Protected wanted(constant_for(LANTERN_KIND_DTYPE, dtype));
  const std::array<SEXP, 2> values{tensor, wanted};
  return to.call(values.data());
}

std::optional<Binding::Plan> Binding::fit(const Overload& overload,
                                          const Signature& signature) const {
  const lantern_operator& op = *overload.op;
  Plan plan{signature,
            &op,
            std::vector<int>(op.parameter_count, kNothing),
            0,
            any_parameter(op, LANTERN_PARAMETER_WRITTEN),
            number_as_for(op),
            Exactness::kNone,
            {},
            std::strcmp(op.name, "aten::equal") == 0};
  for (int i = 0; i < static_cast<int>(formals_.size()); ++i) {
    const Given given = signature[i];
    if (given.sort == Sort::kAbsent || i == requires_grad_) continue;
    const int parameter = overload.parameter_of[i];
    if (given.sort == Sort::kNull && parameter >= 0 && has_own_dtype(op.parameters[parameter])) {
      continue;
    }
    const auto gap = parameter < 0 ? std::nullopt : distance(given.sort, op.parameters[parameter]);
    if (gap && plan.sources[parameter] == kNothing) {
      plan.sources[parameter] = i;
      plan.distance += *gap;
      if (given.sort != Sort::kTensor && is_operand(op.parameters[parameter])) {
        plan.exactness = exactness_of(op);
      }
      const bool is_read =
          given.sort != Sort::kTensor || op.parameters[parameter].kind == LANTERN_KIND_SCALAR;
      if (is_read && !given.is_default && is_constant(op, op.parameters[parameter])) {
        plan.constants.push_back(parameter);
      }
    } else if (given.sort != Sort::kNull && !given.is_default) {
      return std::nullopt;
    } else if (given.sort != Sort::kNull) {
      plan.distance += 1;
    }
  }
  for (size_t i = 0; i < op.parameter_count; ++i) {
    if (plan.sources[i] != kNothing) continue;
    if (op.parameters[i].flags & LANTERN_PARAMETER_HAS_DEFAULT) {
      plan.sources[i] = kSchemaDefault;
    } else if (op.parameters[i].flags & LANTERN_PARAMETER_OPTIONAL) {
      plan.sources[i] = kNone;
      plan.distance += 2;
    } else {
      return std::nullopt;
    }
  }
  return plan;
}

// One R number is as much a vector of length 1 as it is a scalar.
NumberAs Binding::Plan::number_beside(lantern_tensor peer) const {
  return !peer || (compares_shapes && info_of(peer).rank > 0) ? NumberAs::kVector : number_as;
}

const Binding::Plan& Binding::plan_for(const Signature& signature, const SEXP* values) {
  for (const Plan& plan : plans_) {
    if (std::memcmp(plan.signature.data(), signature.data(), sizeof(signature)) == 0) return plan;
  }
  std::optional<Plan> best;
  for (const Overload& overload : overloads_) {
    std::optional<Plan> plan = fit(overload, signature);
    const auto rank = [](const Plan& p) { return std::pair(p.distance, p.op->parameter_count); };
    if (plan && (!best || rank(*plan) < rank(*best))) best = std::move(plan);
  }
  if (!best) explain_mismatch(signature, values);
  if (std::strstr(best->op->name, "pin_memory")) require_pinned_memory();
  return plans_.emplace_back(std::move(*best));
}

const char* Binding::name_of(size_t formal, const lantern_parameter& parameter) const {
  return formals_[formal].name.empty() ? parameter.name : formals_[formal].name.c_str();
}

void Binding::explain_mismatch(const Signature& signature, const SEXP* values) const {
  // First, a value that no overload takes.
  std::string given;
  for (size_t i = 0; i < formals_.size(); ++i) {
    const Sort sort = signature[i].sort;
    if (sort == Sort::kAbsent || signature[i].is_default) continue;
    if (formals_[i].role == Role::kDimension && TYPEOF(values[i]) == STRSXP) {
      call_r("check_named_tensors", {});
    }
    const char* name = nullptr;
    std::string wanted;
    bool accepted = false;
    for (const Overload& overload : overloads_) {
      if (overload.parameter_of[i] < 0) continue;
      const lantern_parameter& parameter = overload.op->parameters[overload.parameter_of[i]];
      accepted = accepted || distance(sort, parameter) ||
                 (sort == Sort::kNull && (parameter.flags & LANTERN_PARAMETER_HAS_DEFAULT));
      if (!name) name = name_of(i, parameter);
      const std::string type = wanted_for(parameter);
      if (wanted.find(type) == std::string::npos) wanted += (wanted.empty() ? "" : " or ") + type;
    }
    if (name && !accepted) fail_wrong_type(name, wanted, values[i]);
    if (sort == Sort::kNull || static_cast<int>(i) == requires_grad_) continue;
    given += (given.empty() ? "`" : ", `") + (name ? name : formals_[i].name) + "`";
  }
  // Then, one that is missing.
  for (size_t i = 0; i < formals_.size(); ++i) {
    if (signature[i].sort != Sort::kAbsent) continue;
    const auto takes_the_rest = [&](const Overload& overload) {
      for (size_t other = 0; other < formals_.size(); ++other) {
        const bool matters = signature[other].sort > Sort::kNull && !signature[other].is_default;
        if (matters && overload.parameter_of[other] < 0) return false;
      }
      return overload.parameter_of[i] >= 0;
    };
    if (std::any_of(overloads_.begin(), overloads_.end(), takes_the_rest)) {
      fail(LANTERN_ERROR_TYPE, "`", formals_[i].name, "` is missing, with no default. Give it.");
    }
  }
  std::string forms;
  for (const Overload& overload : overloads_) {
    const char* separator = "\n  ";
    for (size_t i = 0; i < overload.op->parameter_count; ++i) {
      const lantern_parameter& parameter = overload.op->parameters[i];
      const bool is_optional =
          parameter.flags & (LANTERN_PARAMETER_HAS_DEFAULT | LANTERN_PARAMETER_OPTIONAL);
      forms += std::string(std::exchange(separator, ", ")) + "`" + parameter.name + "` (" +
               wanted_for(parameter) + (is_optional ? ", optional)" : ")");
    }
  }
  fail(LANTERN_ERROR_TYPE, "No form of this operator takes ", given.empty() ? "nothing" : given,
       " as given. Its forms are:", forms);
}

SEXP Binding::call(const SEXP* values) {
  if (!untraced_api) return choose_and_run(values, nullptr);
  const Protected kept(Rf_allocVector(VECSXP, kMostArguments));
  std::array<SEXP, kMostArguments> examples{};
  for (R_xlen_t i = 0; i < static_cast<R_xlen_t>(formals_.size()); ++i) {
    if (values[i]) examples[i] = SET_VECTOR_ELT(kept, i, example_of(values[i]));
  }
  try {
    return choose_and_run(examples.data(), values);
  } catch (const Failure&) {
    // R may catch the failure and go on in another way.
    std::for_each(values, values + formals_.size(), [](SEXP x) {
      if (x) freeze_numbers(x);
    });
    throw;
  }
}

void Binding::follow(const Plan& plan, const lantern_value* arguments, const SEXP* traced) const {
  for (int i = 0; i < static_cast<int>(formals_.size()); ++i) {
    if (!traced[i]) continue;
    const size_t slot =
        std::find(plan.sources.begin(), plan.sources.end(), i) - plan.sources.begin();
    if (slot == plan.sources.size()) {
      freeze_numbers(traced[i]);
      continue;
    }
    const bool is_list = arguments[slot].kind == LANTERN_KIND_LIST;
    const bool shifts = formals_[i].role == Role::kDimension || formals_[i].role == Role::kPosition;
    follow_numbers(traced[i], slot, is_list ? arguments[slot].as.list.size : 1, shifts);
  }
}

SEXP Binding::choose_and_run(const SEXP* values, const SEXP* traced) {
  std::array<SEXP, kMostArguments> filled{};
  Signature signature{};
  lantern_tensor peer = nullptr;
  size_t peer_formal = 0;
  for (size_t i = 0; i < formals_.size(); ++i) {
    const Formal& formal = formals_[i];
    SEXP value = filled[i] = values[i] ? values[i] : formal.default_value;
    if (!value) continue;
    constexpr int kAsIdenticalDoes = 16;
    signature[i] = {
        sort_of(value),
        formal.default_value && R_compute_identical(value, formal.default_value, kAsIdenticalDoes)};
    if (peer) continue;
    peer = first_tensor(value, signature[i].sort, formal.name);
    peer_formal = i;
  }

  const Plan& plan = plan_for(signature, filled.data());
  if (!plan.constants.empty() && computes_in_integers(plan, filled.data(), peer)) {
    return run_with_constants(plan, filled.data(), peer_formal, peer, traced);
  }
  if (plan.exactness != Exactness::kNone && peer) {
    const int32_t dtype = info_of(peer).dtype;
    const bool nears = plan.exactness == Exactness::kNears;
    if (is_integer(dtype)) {
      return nears ? run_converted(plan, filled.data(), LANTERN_FLOAT64, traced)
                   : run_exactly(plan, filled.data(), peer_formal, peer, traced);
    }
    if (is_floating(dtype) && (nears || plan.exactness == Exactness::kMatches)) {
      return run(plan, filled.data(), peer, traced, dtype);
    }
  }
  SEXP result = run(plan, filled.data(), peer, traced);
  return requires_grad_ < 0 ? result : with_requires_grad(result, filled[requires_grad_]);
}

bool Binding::computes_in_integers(const Plan& plan, const SEXP* values,
                                   lantern_tensor peer) const {
  const bool doubles_may_be_whole = peer && plan.exactness != Exactness::kNone;
  for (size_t i = 0; i < plan.op->parameter_count; ++i) {
    const lantern_parameter& parameter = plan.op->parameters[i];
    if (plan.sources[i] < 0 || !is_operand(parameter)) continue;
    if (std::count(plan.constants.begin(), plan.constants.end(), i) > 0) continue;
    SEXP value = values[plan.sources[i]];
    if (is_tensor(value)) {
      const int32_t dtype = info_of(tensor_of(value, name_of(plan.sources[i], parameter))).dtype;
      if (!is_integer(dtype) && dtype != LANTERN_BOOL) return false;
    } else if (TYPEOF(value) == CPLXSXP || (is_double(value) && !doubles_may_be_whole)) {
      return false;
    }
  }
  return true;
}

// See Note [Exact numbers].
SEXP Binding::run_with_constants(const Plan& plan, SEXP* values, size_t peer_formal,
                                 lantern_tensor peer, const SEXP* traced) {
  const auto run_with = [&](int formal, SEXP value) {
    const Protected replacement(value);
    if (traced && traced[formal]) freeze_numbers(traced[formal]);
    values[formal] = replacement;
    return choose_and_run(values, traced);
  };
  if (const int first = plan.sources[0]; !is_tensor(values[first])) {
    const bool is_scalar = plan.number_beside(peer) != NumberAs::kVector;
    const TensorRequest request{std::nullopt, peer ? info_of(peer).device : kCpuDevice, is_scalar};
    const char* name = name_of(first, plan.op->parameters[0]);
    return run_with(first, wrap(tensor_from_r(values[first], request, name)));
  }
  for (const size_t i : plan.constants) {
    const int formal = plan.sources[i];
    const char* name = name_of(formal, plan.op->parameters[i]);
    if (is_tensor(values[formal])) {
      SEXP number = numbers_in(values[formal], name);
      if (XLENGTH(number) == 1) return run_with(formal, number);
    }
    if (dtype_holding(values[formal], LANTERN_INT64) == LANTERN_INT64) continue;
    // The same integers lie at or below a threshold and its floor.
    if (std::strcmp(plan.op->parameters[i].name, "threshold") == 0) {
      const double floor = std::floor(REAL_ELT(values[formal], 0));
      if (holds(LANTERN_INT64, floor)) return run_with(formal, Rf_ScalarReal(floor));
    }
    if (plan.writes) {
      fail(LANTERN_ERROR_VALUE, "`", name, "` must be a whole number to change a tensor of ",
           dtype_name(info_of(peer).dtype), " in place. Convert the tensor with `$float()` first.");
    }
    return run_converted(plan, values, default_dtype(), traced);
  }
  return is_integer(info_of(peer).dtype) ? run_exactly(plan, values, peer_formal, peer, traced)
                                         : run(plan, values, peer, traced);
}

// With every operand that is a tensor in `dtype`.
SEXP Binding::run_converted(const Plan& plan, SEXP* values, int32_t dtype, const SEXP* traced) {
  const Protected kept(Rf_allocVector(VECSXP, kMostArguments));
  for (size_t i = 0; i < plan.op->parameter_count; ++i) {
    const int formal = plan.sources[i];
    if (formal < 0 || !is_operand(plan.op->parameters[i]) || !is_tensor(values[formal])) continue;
    values[formal] = SET_VECTOR_ELT(kept, formal, converted(values[formal], dtype));
  }
  return choose_and_run(values, traced);
}

SEXP Binding::run_exactly(const Plan& plan, SEXP* values, size_t peer_formal, lantern_tensor peer,
                          const SEXP* traced) {
  const lantern_operator& op = *plan.op;
  const lantern_tensor_info info = info_of(peer);
  int32_t needed = info.dtype;
  size_t widest = 0;  // the parameter that needs it
  for (size_t i = 0; i < op.parameter_count; ++i) {
    if (plan.sources[i] < 0 || !is_operand(op.parameters[i])) continue;
    SEXP value = values[plan.sources[i]];
    const bool is_divisor = plan.exactness == Exactness::kDivides && i > 0;
    const bool divides_by_zero = is_divisor && has_double_zero(value);
    // A trace can follow a number only if every whole one would take the same way from here.
    const bool is_usual = info.dtype == LANTERN_INT64 && sort_of(value) == Sort::kWhole;
    if (traced && traced[plan.sources[i]] && (!is_usual || divides_by_zero)) {
      freeze_numbers(traced[plan.sources[i]]);
    }
    if (divides_by_zero) return run(plan, values, peer, traced);
    const int32_t holding = dtype_holding(value, needed);
    if (holding != needed) widest = i;
    needed = holding;
  }
  if (needed != info.dtype && plan.exactness == Exactness::kAlways) {
    const lantern_parameter& parameter = op.parameters[widest];
    SEXP& value = values[plan.sources[widest]];
    const bool is_scalar =
        is_number(sort_of(value)) &&
        (parameter.kind == LANTERN_KIND_SCALAR || plan.number_beside(peer) != NumberAs::kVector);
    // A GPU's comparison reads one number from the CPU without a copy.
    const bool stays = is_scalar && position_of(op, "other") >= 0;
    const TensorRequest request{LANTERN_FLOAT64, stays ? kCpuDevice : info.device, is_scalar};
    const Protected exact(wrap(tensor_from_r(value, request, parameter.name)));
    value = exact;
    return choose_and_run(values, traced);
  }
  if (needed == LANTERN_FLOAT64) return run(plan, values, peer, traced);
  const bool widens = plan.exactness == Exactness::kWidens || plan.exactness == Exactness::kDivides;
  if (needed != info.dtype && widens && is_tensor(values[peer_formal])) {
    if (plan.writes) {
      fail(LANTERN_ERROR_VALUE, "`", name_of(plan.sources[widest], op.parameters[widest]),
           "` has a number that ", dtype_name(info.dtype), " cannot hold. Use a wider dtype.");
    }
    const Protected wide(converted(values[peer_formal], LANTERN_INT64));
    values[peer_formal] = wide;
    return choose_and_run(values, traced);
  }
  return run(plan, values, peer, traced,
             plan.exactness == Exactness::kMatches ? info.dtype : LANTERN_INT64);
}

SEXP Binding::run(const Plan& plan, const SEXP* values, lantern_tensor peer, const SEXP* traced,
                  std::optional<int32_t> operand_dtype) const {
  const lantern_operator& op = *plan.op;
  Converter converter(peer, plan.number_beside(peer));
  std::array<lantern_value, kMostArguments> arguments;
  for (size_t i = 0; i < op.parameter_count; ++i) {
    const int source = plan.sources[i];
    lantern_value& argument = arguments[i];
    if (source >= 0) {
      const lantern_parameter& parameter = op.parameters[i];
      argument =
          converter.convert(values[source], plan.signature[source].sort, parameter,
                            formals_[source].role, name_of(source, parameter),
                            operand_dtype && is_operand(parameter) ? operand_dtype : std::nullopt);
    } else {
      argument.kind = source == kNone ? LANTERN_KIND_NONE : LANTERN_KIND_DEFAULT;
    }
    if (argument.kind <= LANTERN_KIND_DEFAULT) apply_ambient(argument, op.parameters[i], peer);
  }
  if (implicit_generator()) {
    drop_implicit_generator_off_cpu(arguments.data(), arguments.data() + op.parameter_count);
  }

  if (traced) follow(plan, arguments.data(), traced);

  Results results(op.result_count);
  const auto call = [&] {
    return lantern().operator_call(&op, arguments.data(), op.parameter_count, results.data());
  };
  if (plan.writes) {
    check(unrepeatable(call));
  } else {
    allocating(call);
  }
  for (const int position : position_results_) {
    if (position < static_cast<int>(op.result_count)) add_one(results.data()[position]);
  }
  return results.to_r();
}

std::optional<lantern_device> current_default_device() { return default_device; }

// Sets the device of creation functions, NULL for the CPU, and gives the one before.
SEXP default_device_swap(SEXP device) {
  std::optional<lantern_device> other;
  if (device != R_NilValue) other = device_of(device, "device");
  std::swap(default_device, other);
  return other ? device_for(*other) : R_NilValue;
}

}  // namespace torchr
