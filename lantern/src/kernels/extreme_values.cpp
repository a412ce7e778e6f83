#include "kernels/extreme_values.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/ldexp_native.h>
#include <ATen/ops/nanquantile_native.h>
#include <ATen/ops/quantile_native.h>
#include <ATen/ops/result_type.h>

#include "base/wrappers.h"
#include "kernels/replace.h"

namespace lantern {
namespace {

// libtorch computes 2^other first, in float32 if `other` is whole, and that alone may overflow.
at::Tensor ldexp(const at::Tensor& self, const at::Tensor& other) {
  if (!self.is_floating_point() || other.is_complex()) return at::native::ldexp(self, other);
  const c10::ScalarType dtype = at::result_type(self, other);
  const c10::ScalarType wide = c10::promoteTypes(dtype, at::kFloat);
  const at::Tensor exponent = other.to(wide);
  const at::Tensor third = exponent.detach().div(3).trunc().nan_to_num(0, 0, 0);
  const at::Tensor factor = third.exp2();
  return self.to(wide).mul(factor).mul(factor).mul(exponent.sub(third, 2).exp2()).to(dtype);
}

at::Tensor& ldexp_in_place(at::Tensor& self, const at::Tensor& other) {
  if (!self.is_floating_point() || other.is_complex()) return at::native::ldexp_(self, other);
  return self.copy_(ldexp(self.clone(), other));
}

template <typename Probabilities>
using Quantile = at::Tensor (*)(const at::Tensor&, Probabilities, std::optional<int64_t>, bool,
                                std::string_view);

// libtorch interpolates by subtracting the two neighbours, which gives NaN if one is infinite.
template <typename Probabilities, Quantile<Probabilities> Original>
at::Tensor quantile(const at::Tensor& self, Probabilities q, std::optional<int64_t> dim,
                    bool keepdim, std::string_view interpolation) {
  at::Tensor result = Original(self, q, dim, keepdim, interpolation);
  if (interpolation != "linear" && interpolation != "midpoint") return result;
  const bool is_readable = self.is_cpu() && !is_wrapper(result);
  if (is_readable && !self.isinf().any().item().toBool()) return result;
  const at::Tensor lower = Original(self, q, dim, keepdim, "lower");
  const at::Tensor higher = Original(self, q, dim, keepdim, "higher");
  return lower.add(higher).where(lower.isinf().logical_or(higher.isinf()), result);
}

}  // namespace

void mend_extreme_values() {
  using Tensor = const at::Tensor&;
  replace_composite("ldexp.Tensor", TORCH_FN(ldexp));
  replace_composite("ldexp_", TORCH_FN(ldexp_in_place));
  replace_composite("quantile", &quantile<Tensor, at::native::quantile>);
  replace_composite("quantile.scalar", &quantile<double, at::native::quantile>);
  replace_composite("nanquantile", &quantile<Tensor, at::native::nanquantile>);
  replace_composite("nanquantile.scalar", &quantile<double, at::native::nanquantile>);
}

}  // namespace lantern
