#include "kernels/linear_algebra.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/linalg_lstsq_native.h>
#include <ATen/ops/linalg_pinv.h>

#include <cctype>
#include <cmath>
#include <limits>

#include "kernels/replace.h"

namespace lantern {
namespace {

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
    const double precision = c10::toRealValueType(self.scalar_type()) == at::kDouble
                                 ? std::numeric_limits<double>::epsilon()
                                 : std::numeric_limits<float>::epsilon();
    rcond = std::max(rcond, precision * std::sqrt(self.size(-2) + self.size(-1)));
  }
  return at::linalg_pinv(self, rcond, /*hermitian=*/false);
}

}  // namespace

void mend_linear_algebra() {
  replace_kernel("linalg_lstsq.out", torch::dispatch(c10::kCPU, TORCH_FN(least_squares)));
  replace_composite("pinverse", TORCH_FN(pseudoinverse));
}

}  // namespace lantern
