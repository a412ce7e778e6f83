// R values as an operator's arguments.
#pragma once

#include <array>
#include <forward_list>
#include <optional>
#include <string>
#include <vector>

#include "tensor/convert.h"

namespace torchr {

// What overload choice knows about an R value.
enum class Sort : uint8_t {
  kAbsent,
  kNull,
  kTensor,
  kFlag,
  kWhole,
  kReal,
  kComplex,
  kString,
  kFlags,
  kNumbers,
  kData,  // any other vector that a tensor can hold
  kStrings,
  kEmptyList,
  kTensorList,
  kOtherList,
  kDtype,
  kDevice,
  kLayout,
  kMemoryFormat,
  kGenerator,
  kOther,
};

enum class Role : uint8_t { kPlain, kDimension, kPosition };

Sort sort_of(SEXP value);

inline bool is_number(Sort sort) { return sort >= Sort::kFlag && sort <= Sort::kComplex; }

// How far a sort is from a parameter's type: 0 is exact, and nothing means that it cannot pass.
std::optional<int> distance(Sort sort, const lantern_parameter& parameter);

// The parameter's type in a user's words.
std::string wanted_for(const lantern_parameter& parameter);

// A tensor's values, where an operator takes plain numbers.
SEXP numbers_in(SEXP tensor, const char* argument);

// Positive values lose 1, negative ones stay, and 0 is an error.
int64_t from_one_based(int64_t value, const char* argument);
Tensor from_one_based(lantern_tensor positions, const char* argument);

// What a single R number becomes where a tensor is wanted.
enum class NumberAs : uint8_t {
  kVector,
  kScalar,  // a tensor with no dimensions
  kWeak,    // left on the CPU, and with no say in the result's dtype
};

// Converts the arguments of one call, and owns what that makes.
class Converter {
 public:
  // `peer` is the call's first tensor, or null. R data joins its device and its precision.
  Converter(lantern_tensor peer, NumberAs number_as) : peer_(peer), number_as_(number_as) {}

  // The numbers in `value` take `dtype` if they become a tensor. If it is an integer one, they are
  // whole and go as integers in any case.
  lantern_value convert(SEXP value, Sort sort, const lantern_parameter& parameter, Role role,
                        const char* argument, std::optional<int32_t> dtype);

 private:
  struct Target {
    const lantern_parameter& parameter;
    Role role;
    const char* argument;
    std::optional<int32_t> dtype;
    bool shifts() const { return role == Role::kDimension || role == Role::kPosition; }
  };

  lantern_value list(SEXP value, Sort sort, const Target& target);
  lantern_value item(SEXP vector, R_xlen_t i, const Target& target);
  lantern_value tensor(SEXP value, const Target& target);
  lantern_value number(SEXP vector, R_xlen_t i, const Target& target);
  Tensor tensor_from_data(SEXP data, const Target& target) const;
  lantern_value* allocate(size_t count);
  lantern_tensor keep(Tensor tensor);

  lantern_tensor peer_;
  NumberAs number_as_;
  std::array<lantern_value, 24> nearby_;  // enough for most calls, with no allocation
  size_t nearby_used_ = 0;
  std::forward_list<std::vector<lantern_value>> long_lists_;
  std::vector<Tensor> temporaries_;
};

SEXP shift_from_one_based(SEXP x, const std::string& argument);

}  // namespace torchr
