#include "operator/exact_numbers.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>

namespace torchr {
namespace {

struct Family {
  Exactness exactness;
  std::string_view operators;  // between spaces; each stands for its in-place form too
};

constexpr std::array<Family, 6> kFamilies{{
    {Exactness::kAlways,
     " eq ne lt le gt ge not_equal less less_equal greater greater_equal equal isin searchsorted "
     "bucketize copy_ "},
    {Exactness::kWidens,
     " clamp clamp_min clamp_max clip max min maximum minimum fmax fmin where gcd lcm diff cat "
     "concat concatenate stack hstack vstack dstack row_stack column_stack threshold hardtanh "},
    {Exactness::kDivides, " remainder fmod floor_divide div divide "},
    {Exactness::kWraps,
     " add_ sub_ subtract_ mul_ multiply_ pow_ bitwise_and bitwise_or bitwise_xor "
     "bitwise_left_shift bitwise_right_shift "},
    {Exactness::kMatches,
     " index_put index_add index_copy index_reduce put masked_scatter scatter scatter_add "
     "scatter_reduce heaviside lerp dot vdot inner mv mm bmm matmul addmv addmm addbmm baddbmm "
     "cross linalg_cross histogram "},
    {Exactness::kNears, " isclose allclose "},
}};

constexpr std::string_view kWithConstants =
    " add sub subtract rsub addcmul addr addmv addmm addbmm baddbmm sspaddmm index_add threshold "
    "hardtanh heaviside ";
constexpr std::string_view kConstants = " alpha beta value values threshold min_val max_val ";

bool is_listed(std::string_view list, const std::string& word) {
  return list.find(" " + word + " ") != std::string_view::npos;
}

// Empty for an operator of another library.
std::string aten_name(const lantern_operator& op) {
  constexpr std::string_view kNamespace = "aten::";
  const bool is_aten = std::string_view(op.name).substr(0, kNamespace.size()) == kNamespace;
  return is_aten ? op.name + kNamespace.size() : "";
}

std::string out_of_place(const std::string& name) {
  return name.substr(0, name.size() - (!name.empty() && name.back() == '_'));
}

}  // namespace

Exactness exactness_of(const lantern_operator& op) {
  const std::string name = aten_name(op);
  const std::string plain = out_of_place(name);
  const bool rounds = std::string_view(op.overload).find("_mode") != std::string_view::npos;
  if ((plain == "div" || plain == "divide") && !rounds) return Exactness::kNone;
  for (const auto& [exactness, operators] : kFamilies) {
    if (is_listed(operators, name) || is_listed(operators, plain)) return exactness;
  }
  return Exactness::kNone;
}

bool is_operand(const lantern_parameter& parameter) {
  const std::string_view name = parameter.name;
  return (parameter.kind == LANTERN_KIND_TENSOR || parameter.kind == LANTERN_KIND_SCALAR) &&
         name != "index" && name != "indices" && name != "sorter";
}

bool is_constant(const lantern_operator& op, const lantern_parameter& parameter) {
  return is_listed(kConstants, parameter.name) &&
         is_listed(kWithConstants, out_of_place(aten_name(op)));
}

int32_t dtype_holding(SEXP value, int32_t dtype) {
  const SEXPTYPE type = TYPEOF(value);
  if (type != VECSXP && type != REALSXP && type != INTSXP) return dtype;
  const bool may_be_fraction = is_double(value);
  for (R_xlen_t i = 0; i < XLENGTH(value) && dtype != LANTERN_FLOAT64; ++i) {
    if (type == VECSXP) {
      dtype = dtype_holding(VECTOR_ELT(value, i), dtype);
    } else if (may_be_fraction) {
      const double number = REAL_ELT(value, i);
      if (number != std::trunc(number) || !holds(LANTERN_INT64, number)) return LANTERN_FLOAT64;
      if (!holds(dtype, number)) dtype = LANTERN_INT64;
    } else if (!is_missing_integer(value, i)) {
      if (!holds(dtype, static_cast<double>(whole_number_of(value, i, "")))) dtype = LANTERN_INT64;
    }
  }
  return dtype;
}

bool has_double_zero(SEXP value) {
  return is_double(value) && std::count(REAL_RO(value), REAL_RO(value) + XLENGTH(value), 0.0) > 0;
}

}  // namespace torchr
