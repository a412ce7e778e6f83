#include "training/optimizer.h"

#include <array>
#include <cmath>
#include <unordered_map>

#include "base/names.h"
#include "lifetime/collection.h"
#include "tensor/convert.h"

namespace torchr {
namespace {

// In the order of LANTERN_STATE_*. These names are in saved optimizers.
using StateNames = std::array<const char*, LANTERN_STATE_SIZE>;
constexpr StateNames kSgdState{"momentum_buffer", nullptr, nullptr, nullptr};
constexpr StateNames kAdamState{"step", "exp_avg", "exp_avg_sq", "max_exp_avg_sq"};

// `name` is a literal. R would hash its text at each of a step's many lookups.
SEXP symbol_of(const char* name) {
  static std::unordered_map<const char*, SEXP> symbols;
  SEXP& symbol = symbols[name];
  return symbol ? symbol : symbol = Rf_install(name);
}

SEXP field(SEXP group, const char* name) {
  SEXP value = item_named(group, PRINTNAME(symbol_of(name)));
  return value ? value : R_NilValue;
}

// Schedulers and users assign these between steps, so they are checked at each one.
double number_in(SEXP value, const char* name, double below = HUGE_VAL) {
  if (is_tensor(value)) return number_in(Protected(tensor_item(value)), name, below);
  const bool is_number =
      (TYPEOF(value) == REALSXP || TYPEOF(value) == INTSXP) && XLENGTH(value) == 1;
  if (!is_number) fail_wrong_type(name, "a single number in every parameter group", value);
  const double number = Rf_asReal(value);
  if (number >= 0 && number < below) return number;
  fail(LANTERN_ERROR_VALUE, "`", name, "` must be ",
       std::isinf(below) ? "finite and not negative" : "at least 0 and below 1",
       " in every parameter group, not ", number, ".");
}

double beta_in(SEXP betas, R_xlen_t i) {
  if (!Rf_isVector(betas) || XLENGTH(betas) != 2) fail_wrong_type("betas", "two numbers", betas);
  const Protected items(Rf_coerceVector(betas, VECSXP));
  return number_in(VECTOR_ELT(items, i), "betas", 1);
}

int32_t flag_in(SEXP group, const char* name) {
  SEXP value = field(group, name);
  if (TYPEOF(value) != LGLSXP || XLENGTH(value) != 1 || LOGICAL_ELT(value, 0) == NA_LOGICAL) {
    fail_wrong_type(name, "TRUE or FALSE in every parameter group", value);
  }
  return LOGICAL_ELT(value, 0);
}

lantern_optimizer_options options_of(int32_t algorithm, SEXP group) {
  const auto number = [&](const char* name) { return number_in(field(group, name), name); };
  lantern_optimizer_options options{};
  options.algorithm = algorithm;
  options.lr = number("lr");
  options.weight_decay = number("weight_decay");
  if (algorithm == LANTERN_SGD) {
    options.momentum = number("momentum");
    options.dampening = number("dampening");
    options.nesterov = flag_in(group, "nesterov");
  } else {
    options.beta1 = beta_in(field(group, "betas"), 0);
    options.beta2 = beta_in(field(group, "betas"), 1);
    options.eps = number("eps");
    options.amsgrad = flag_in(group, "amsgrad");
  }
  return options;
}

// The optimizer's `state` object, indexed for one step.
class State {
 public:
  explicit State(SEXP object) : object_(object) {
    const bool is_env = TYPEOF(object) == ENVSXP;
    SEXP parameters = is_env ? value_in(object, symbol_of("params")) : nullptr;
    SEXP values = is_env ? value_in(object, symbol_of("values")) : nullptr;
    if (!parameters || !values || TYPEOF(values) != VECSXP ||
        Rf_xlength(parameters) != XLENGTH(values)) {
      fail_wrong_type("state", "the optimizer's own state", object);
    }
    R_xlen_t position = 0;
    for (lantern_tensor parameter : tensors_of(parameters, "state$params")) {
      entries_[parameter] = VECTOR_ELT(values, position++);
    }
  }

  // Valid until the first store().
  SEXP of(lantern_tensor parameter) const {
    const auto found = entries_.find(parameter);
    return found == entries_.end() ? R_NilValue : found->second;
  }

  void store(SEXP parameter, const char* name, Tensor tensor) const {
    const Protected value(wrap(std::move(tensor)));
    const Protected key(Rf_mkString(name));
    call_r("set_state_entry", {object_, parameter, key, value});
  }

 private:
  SEXP object_;
  std::unordered_map<lantern_tensor, SEXP> entries_;
};

class Group {
 public:
  Group(int32_t algorithm, SEXP group, const State& state)
      : options_(options_of(algorithm, group)),
        names_(algorithm == LANTERN_SGD ? kSgdState : kAdamState),
        parameters_(field(group, "params")) {
    if (TYPEOF(parameters_) != VECSXP) fail_wrong_type("params", "a list of tensors", parameters_);
    for (lantern_tensor parameter : tensors_of(parameters_, "params")) {
      SEXP entries = state.of(parameter);
      lantern_optimizer_slot& slot = slots_.emplace_back(lantern_optimizer_slot{parameter, {}});
      for (size_t entry = 0; entry < names_.size() && names_[entry]; ++entry) {
        SEXP tensor = field(entries, names_[entry]);
        if (tensor != R_NilValue) slot.state[entry] = tensor_of(tensor, names_[entry]);
      }
    }
  }

  void step(const State& state, lantern_tensor skip) {
    std::vector<lantern_optimizer_slot> after = slots_;
    check(unrepeatable([&] {
      return lantern().optimizer_step_unless(&options_, after.data(), after.size(), skip);
    }));
    for (size_t i = 0; i < slots_.size(); ++i) {
      for (size_t entry = 0; entry < names_.size(); ++entry) {
        if (after[i].state[entry] == slots_[i].state[entry]) continue;
        state.store(parameter(i), names_[entry], Tensor(after[i].state[entry]));
      }
    }
  }

 private:
  SEXP parameter(size_t i) const { return VECTOR_ELT(parameters_, static_cast<R_xlen_t>(i)); }

  lantern_optimizer_options options_;
  const StateNames& names_;
  SEXP parameters_;
  std::vector<lantern_optimizer_slot> slots_;
};

}  // namespace

void optimizer_step(const std::string& name, SEXP groups, SEXP state_object, SEXP skip) {
  const int32_t algorithm = name == "sgd"    ? LANTERN_SGD
                            : name == "adam" ? LANTERN_ADAM
                                             : LANTERN_ADAMW;
  if (TYPEOF(groups) != VECSXP) fail_wrong_type("param_groups", "a list of groups", groups);
  const State state(state_object);
  // Every group is read before the first one moves.
  std::vector<Group> prepared;
  for (R_xlen_t i = 0; i < XLENGTH(groups); ++i) {
    prepared.emplace_back(algorithm, VECTOR_ELT(groups, i), state);
  }
  lantern_tensor flag = skip == R_NilValue ? nullptr : tensor_of(skip, "skip");
  for (Group& group : prepared) group.step(state, flag);
}

}  // namespace torchr
