// An R function's arguments bound to the overloads of an operator.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "operator/arguments.h"
#include "operator/exact_numbers.h"

namespace torchr {

constexpr size_t kMostArguments = 32;

struct Formal {
  std::string name;       // for messages; if empty, the parameter's name serves
  std::string parameter;  // in the schema; if empty, the formal matches by position
  SEXP default_value = nullptr;
  Role role = Role::kPlain;
};

// "sum" gives all overloads but those with `out`, "sum.dim_IntList" one, and "sum.default" the one
// with no name. The namespace is "aten" unless one is given.
std::vector<const lantern_operator*> find_overloads(const std::string& name);

class Binding {
 public:
  Binding(const std::vector<std::string>& operators, std::vector<Formal> formals,
          std::vector<int> position_results = {});

  // One value for each formal, nullptr where it was left out.
  SEXP call(const SEXP* values);

 private:
  struct Given {
    Sort sort;
    bool is_default;  // so an overload that lacks it may still serve
  };
  using Signature = std::array<Given, kMostArguments>;

  // Where a parameter gets its value: a formal's position, or one of these.
  static constexpr int kSchemaDefault = -1;
  static constexpr int kNone = -2;
  static constexpr int kNothing = -3;

  struct Overload {
    const lantern_operator* op;
    std::vector<int> parameter_of;  // for each formal; -1 if there is none
  };

  struct Plan {
    Signature signature;
    const lantern_operator* op;
    std::vector<int> sources;  // for each parameter
    int distance;
    bool writes;
    NumberAs number_as;
    Exactness exactness;            // kNone unless an operand may hold R numbers
    std::vector<size_t> constants;  // the parameters; see Note [Exact numbers]
    bool compares_shapes;

    NumberAs number_beside(lantern_tensor peer) const;
  };

  const Plan& plan_for(const Signature& signature, const SEXP* values);
  std::optional<Plan> fit(const Overload& overload, const Signature& signature) const;
  [[noreturn]] void explain_mismatch(const Signature& signature, const SEXP* values) const;
  const char* name_of(size_t formal, const lantern_parameter& parameter) const;
  // In a trace, `traced` holds the arguments as they were given, and `values` their examples.
  SEXP choose_and_run(const SEXP* values, const SEXP* traced);
  bool computes_in_integers(const Plan& plan, const SEXP* values, lantern_tensor peer) const;
  SEXP run_with_constants(const Plan& plan, SEXP* values, size_t peer_formal, lantern_tensor peer,
                          const SEXP* traced);
  SEXP run_converted(const Plan& plan, SEXP* values, int32_t dtype, const SEXP* traced);
  SEXP run_exactly(const Plan& plan, SEXP* values, size_t peer_formal, lantern_tensor peer,
                   const SEXP* traced);
  SEXP run(const Plan& plan, const SEXP* values, lantern_tensor peer, const SEXP* traced,
           std::optional<int32_t> operand_dtype = std::nullopt) const;
  void follow(const Plan& plan, const lantern_value* arguments, const SEXP* traced) const;

  std::vector<Formal> formals_;
  std::vector<Overload> overloads_;
  std::vector<int> position_results_;
  std::deque<Plan> plans_;
  int requires_grad_ = -1;  // the formal that applies to the result
};

// A binding of `count` arguments by position.
Binding positional(const std::string& name, size_t count);

// `tensor` in another dtype.
SEXP converted(SEXP tensor, int32_t dtype);

std::optional<lantern_device> current_default_device();
SEXP default_device_swap(SEXP device);

}  // namespace torchr
