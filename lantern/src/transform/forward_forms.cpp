#include "transform/forward_forms.h"

#include <ATen/core/Reduction.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/eye.h>
#include <ATen/ops/linalg_lu_factor_ex.h>
#include <ATen/ops/linalg_lu_solve.h>
#include <ATen/ops/linalg_solve_triangular.h>
#include <ATen/ops/var_mean.h>

#include <array>
#include <numeric>

#include "base/error.h"

namespace lantern::transform {
namespace {

using torch::jit::Stack;

const at::Tensor& input_of(const Call& call) { return call.stack[0].toTensor(); }

void call_again(const Call& call, Stack arguments, Stack& results) {
  c10::Dispatcher::singleton().findSchema(call.schema.operator_name()).value().callBoxed(arguments);
  results = std::move(arguments);
}

// --- Normalization ---

at::Tensor standardized(const at::Tensor& x, int64_t first_dim, const Call& call) {
  at::DimVector dims(x.dim() - first_dim);
  std::iota(dims.begin(), dims.end(), first_dim);
  const at::Tensor wide = x.element_size() < 4 ? x.to(at::kFloat) : x;
  const auto [variance, mean] = at::var_mean(wide, dims, /*unbiased=*/false, /*keepdim=*/true);
  return wide.sub(mean).mul(variance.add(call["eps"].toDouble()).rsqrt());
}

at::Tensor followed_by(int64_t dims, const c10::IValue& value) {
  at::DimVector shape(value.toTensor().sizes());
  shape.append(dims, 1);
  return value.toTensor().reshape(shape);
}

// `later_dims` follow those that the weight and the bias cover.
void scale_into(Stack& results, at::Tensor x, const Call& call, int64_t later_dims) {
  if (call["weight"].isTensor()) x = x.mul(followed_by(later_dims, call["weight"]));
  if (call["bias"].isTensor()) x = x.add(followed_by(later_dims, call["bias"]));
  results[0] = x.to(results[0].toTensor().scalar_type());
}

void layer_norm(const Call& call, Stack& results) {
  const at::Tensor& x = input_of(call);
  const auto covered = static_cast<int64_t>(call["normalized_shape"].toListRef().size());
  scale_into(results, standardized(x, x.dim() - covered, call), call, 0);
}

void group_norm(const Call& call, Stack& results) {
  const at::Tensor& x = input_of(call);
  const at::Tensor groups = x.reshape({x.size(0), call["num_groups"].toInt(), -1});
  scale_into(results, standardized(groups, 2, call).reshape(x.sizes()), call, x.dim() - 2);
}

void channel_norm(const Call& call, Stack& results) {
  at::Tensor x = input_of(call);
  const int64_t later_dims = x.dim() - 2;
  if (call["training"].toOptional<bool>().value_or(false)) {
    x = standardized(x.transpose(0, 1), 1, call).transpose(0, 1);
  } else if (call["use_input_stats"].toOptional<bool>().value_or(false)) {
    x = standardized(x.unsqueeze(-1), 2, call).squeeze(-1);
  } else {
    const at::Tensor variance = followed_by(later_dims, call["running_var"]);
    x = x.sub(followed_by(later_dims, call["running_mean"]));
    x = x.mul(variance.add(call["eps"].toDouble()).rsqrt());
  }
  scale_into(results, x, call, later_dims);
}

// --- Linear algebra ---

// The diagonal of U, and the sign of the permutation.
std::pair<at::Tensor, at::Tensor> determinant_factors(const Call& call) {
  const auto [factors, pivots, status] = at::linalg_lu_factor_ex(input_of(call));
  const at::Tensor swaps = pivots.ne(at::arange(1, pivots.size(-1) + 1, pivots.options())).sum(-1);
  return {factors.diagonal(0, -2, -1), swaps.remainder(2).mul(-2).add(1)};
}

void determinant(const Call& call, Stack& results) {
  const auto [diagonal, sign] = determinant_factors(call);
  results[0] = diagonal.prod(-1).mul(sign);
}

void signed_log_determinant(const Call& call, Stack& results) {
  const auto [diagonal, sign] = determinant_factors(call);
  results = {diagonal.sgn().prod(-1).mul(sign), diagonal.abs().log().sum(-1)};
}

void log_determinant(const Call& call, Stack& results) {
  signed_log_determinant(call, results);
  results = {results[0].toTensor().log().add(results[1].toTensor())};
}

at::Tensor solved(const at::Tensor& matrix, const at::Tensor& sides, bool is_left) {
  const auto [factors, pivots, status] = at::linalg_lu_factor_ex(matrix);
  const bool is_vector =
      sides.dim() == 1 || sides.sizes() == matrix.sizes().slice(0, matrix.dim() - 1);
  return is_vector ? at::linalg_lu_solve(factors, pivots, sides.unsqueeze(-1), is_left).squeeze(-1)
                   : at::linalg_lu_solve(factors, pivots, sides, is_left);
}

void solve(const Call& call, Stack& results) {
  results[0] = solved(input_of(call), call["B"].toTensor(), call["left"].toBool());
}

void tensor_solve(const Call& call, Stack& results) {
  at::Tensor matrix = input_of(call);
  if (call["dims"].isList()) {
    const std::vector<int64_t> dims = call["dims"].toIntVector();
    std::vector<int64_t> last(dims.size());
    std::iota(last.begin(), last.end(), -static_cast<int64_t>(dims.size()));
    matrix = matrix.movedim(dims, last);
  }
  const at::Tensor sides = call["other"].toTensor().flatten();
  results[0] = solved(matrix.reshape({sides.numel(), sides.numel()}), sides, true)
                   .reshape(results[0].toTensor().sizes());
}

// The derivative assumes a symmetric direction. Backwards, it is that of the symmetric part.
void of_symmetric(const Call& call, Stack& results) {
  const at::Tensor& matrix = input_of(call);
  const at::Tensor symmetric = matrix.add(matrix.mH()).div(2);
  const at::Tensor zeros = symmetric.sub(symmetric.detach());
  Stack arguments = call.stack;
  arguments[0] = matrix.detach().add(zeros.masked_fill(zeros.isnan(), 0));
  call_again(call, std::move(arguments), results);
}

void triangular_solve(const Call& call, Stack& results) {
  const bool is_upper = call["upper"].toBool();
  const bool is_turned = call["transpose"].toBool();
  const at::Tensor& matrix = call["A"].toTensor();
  results[0] = at::linalg_solve_triangular(is_turned ? matrix.mT() : matrix, input_of(call),
                                           is_upper != is_turned, /*left=*/true,
                                           call["unitriangular"].toBool());
}

void cholesky_inverse(const Call& call, Stack& results) {
  const at::Tensor lower = call["upper"].toBool() ? input_of(call).mH() : input_of(call);
  const at::Tensor identity = at::eye(lower.size(-1), lower.options()).expand_as(lower);
  const at::Tensor inverse = at::linalg_solve_triangular(lower, identity, /*upper=*/false);
  results[0] = inverse.mH().matmul(inverse);
}

// --- Others ---

// Its backward pass would write into a tangent that stands for zeros.
void mse_loss(const Call& call, Stack& results) {
  const at::Tensor terms = input_of(call).sub(call["target"].toTensor()).square();
  const int64_t reduction = call["reduction"].toInt();
  const at::Tensor loss = reduction == at::Reduction::Mean  ? terms.mean()
                          : reduction == at::Reduction::Sum ? terms.sum()
                                                            : terms;
  results[0] = loss.to(results[0].toTensor().scalar_type());
}

void refused(const Call& call, Stack& /*results*/) {
  fail(LANTERN_ERROR_NOT_IMPLEMENTED, "Trying to use forward AD with ", call.schema.name(),
       " that does not support it.");
}

struct Row {
  std::string_view operators;
  ForwardForm form;
};

constexpr std::array kRows{
    Row{"layer_norm", layer_norm},
    Row{"group_norm", group_norm},
    Row{"batch_norm instance_norm", channel_norm},
    Row{"det linalg_det", determinant},
    Row{"slogdet linalg_slogdet", signed_log_determinant},
    Row{"logdet", log_determinant},
    Row{"linalg_solve linalg_solve_ex", solve},
    Row{"linalg_tensorsolve", tensor_solve},
    Row{"linalg_cholesky linalg_cholesky_ex linalg_eigh linalg_eigvalsh", of_symmetric},
    Row{"triangular_solve", triangular_solve},
    Row{"cholesky_inverse", cholesky_inverse},
    Row{"mse_loss", mse_loss},
    Row{"orgqr linalg_householder_product as_strided_scatter native_layer_norm native_group_norm "
        "native_batch_norm",
        refused},
};

}  // namespace

ForwardForm forward_form_of(const c10::FunctionSchema& schema) {
  for (const Row& row : kRows) {
    if (is_among(row.operators, schema) && !schema.is_mutable()) return row.form;
  }
  return nullptr;
}

}  // namespace lantern::transform
