#include "kernels/linear_algebra.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/kron_native.h>
#include <ATen/ops/linalg_lstsq.h>
#include <ATen/ops/linalg_lstsq_native.h>
#include <ATen/ops/linalg_pinv.h>

#include <cctype>
#include <cmath>
#include <limits>

#include "kernels/replace.h"

namespace lantern {
namespace {

double precision_of(const at::Tensor& x) {
  return c10::toRealValueType(x.scalar_type()) == at::kDouble
             ? std::numeric_limits<double>::epsilon()
             : std::numeric_limits<float>::epsilon();
}

// Columns of very different sizes, such as ones beside years, look dependent to the default
// tolerance. If they are not so at one size, there is only one solution, whatever their sizes.
void retry_with_even_columns(const at::Tensor& a, const at::Tensor& b, at::Tensor& solution,
                             at::Tensor& rank) {
  const int64_t columns = a.size(-1);
  if (a.numel() == 0 || b.numel() == 0 || a.size(-2) < columns) return;
  if (rank.numel() == 0 || rank.min().item().toLong() == columns) return;
  const at::Tensor largest = a.abs().amax(-2);
  const at::Tensor sizes = largest.masked_fill(largest.eq(0), 1);
  // The default, spelled out so that this call is not retried too.
  const double rcond = precision_of(a) * static_cast<double>(a.size(-2));
  const auto even = at::linalg_lstsq(a.div(sizes.unsqueeze(-2)), b, rcond, "gelsd");
  const at::Tensor is_mended = std::get<2>(even).eq(columns).logical_and(rank.lt(columns));
  const auto as_matrices = [&](const at::Tensor& x) {
    return x.dim() < a.dim() ? x.unsqueeze(-1) : x;
  };
  const at::Tensor mended = as_matrices(std::get<0>(even)).div(sizes.unsqueeze(-1));
  as_matrices(solution).copy_(
      mended.where(is_mended.unsqueeze(-1).unsqueeze(-1), as_matrices(solution)));
  rank.masked_fill_(is_mended, columns);
}

// gelsy takes the columns that it must not move from an array that libtorch never clears, and then
// misjudges the rank. gelsd solves the same problem.
std::tuple<at::Tensor&, at::Tensor&, at::Tensor&, at::Tensor&> least_squares(
    const at::Tensor& a, const at::Tensor& b, std::optional<double> rcond,
    std::optional<std::string_view> driver, at::Tensor& solution, at::Tensor& residuals,
    at::Tensor& rank, at::Tensor& singular_values) {
  std::string name(driver.value_or("gelsy"));
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<uint8_t>(letter)));
  // gelsd refuses a `b` with no columns.
  const bool is_gelsy = name == "gelsy" && b.numel() > 0;
  const auto results = at::native::linalg_lstsq_out(a, b, rcond, is_gelsy ? "gelsd" : driver,
                                                    solution, residuals, rank, singular_values);
  if (!rcond) retry_with_even_columns(a, b, solution, rank);
  if (is_gelsy) {
    residuals.resize_({0});
    singular_values.resize_({0});
  }
  return results;
}

// The schema's default is below the rounding errors of the singular values, so it stands for their
// usual size. linalg_pinv()'s bound on them would drop real ones of a tall matrix.
at::Tensor pseudoinverse(const at::Tensor& self, double rcond) {
  constexpr double kDefault = 1e-15;
  if (rcond == kDefault && self.dim() >= 2) {
    rcond = std::max(rcond, precision_of(self) * std::sqrt(self.size(-2) + self.size(-1)));
  }
  return at::linalg_pinv(self, rcond, /*hermitian=*/false);
}

// libtorch takes a view of the product, which has the layout of its operands.
at::Tensor kronecker_product(const at::Tensor& self, const at::Tensor& other) {
  return at::native::kron(self.contiguous(), other.contiguous());
}

}  // namespace

void mend_linear_algebra() {
  replace_kernel("linalg_lstsq.out", torch::dispatch(c10::kCPU, TORCH_FN(least_squares)));
  replace_composite("kron", TORCH_FN(kronecker_product));
  replace_composite("pinverse", TORCH_FN(pseudoinverse));
}

}  // namespace lantern
