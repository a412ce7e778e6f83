#include "kernels/distances.h"

#include <ATen/core/Tensor.h>
#include <ATen/ops/_euclidean_dist_native.h>
#include <ATen/ops/cdist_native.h>

#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/replace.h"

namespace lantern {
namespace {

// float64 has the digits for the squares of any narrower dtype.
at::Tensor cdist(const at::Tensor& x1, const at::Tensor& x2, double p,
                 std::optional<int64_t> compute_mode) {
  constexpr int64_t kMostSubtracted = 25;
  const bool chooses_product = p == 2 && compute_mode.value_or(0) == 0 && x1.dim() >= 2 &&
                               x2.dim() >= 2 &&
                               std::max(x1.size(-2), x2.size(-2)) > kMostSubtracted;
  const bool can_widen = x1.is_floating_point() && x1.scalar_type() == x2.scalar_type() &&
                         (x1.is_cpu() || x1.is_cuda());
  if (!chooses_product || !can_widen) return at::native::cdist(x1, x2, p, compute_mode);
  return at::native::cdist(x1.to(at::kDouble), x2.to(at::kDouble), p, compute_mode)
      .to(x1.scalar_type());
}

// `a` is `length` from the origin. The derivative divides the points by their distance, so one that
// is lost in the rounding of `length` must be 0.
double by_subtraction(const double* a, const double* b, int64_t width, double length) {
  double sum = 0;
  for (int64_t i = 0; i < width; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  const double distance = std::sqrt(sum);
  return distance < length * std::numeric_limits<double>::epsilon() ? 0 : distance;
}

// The product, and then a subtraction for each pair that has lost over six digits in it.
at::Tensor euclidean_distances(const at::Tensor& x1, const at::Tensor& x2) {
  constexpr double kNear = 1e-3;
  at::Tensor result = at::native::_euclidean_dist(x1, x2).contiguous();
  if (result.scalar_type() != at::kDouble || result.numel() == 0 || x1.dim() < 2) return result;
  const auto for_each_batch = [&](const at::Tensor& points) {
    std::vector<int64_t> sizes = result.sizes().vec();
    sizes[sizes.size() - 2] = points.size(-2);
    sizes.back() = points.size(-1);
    return points.resolve_neg().expand(sizes).contiguous();
  };
  const at::Tensor left = for_each_batch(x1), right = for_each_batch(x2);
  const int64_t rows = x1.size(-2), columns = x2.size(-2), width = x1.size(-1);
  for (int64_t row = 0; row < result.numel() / columns; ++row) {
    const double* a = static_cast<const double*>(left.const_data_ptr()) + row * width;
    const double* others =
        static_cast<const double*>(right.const_data_ptr()) + row / rows * columns * width;
    double* distances = result.data_ptr<double>() + row * columns;
    const double length = std::sqrt(std::inner_product(a, a + width, a, 0.0));
    for (int64_t i = 0; i < columns; ++i) {
      if (distances[i] > kNear * length) continue;
      distances[i] = by_subtraction(a, others + i * width, width, length);
    }
  }
  return result;
}

}  // namespace

void mend_distances() {
  replace_composite("cdist", TORCH_FN(cdist));
  replace_kernel("_euclidean_dist", torch::dispatch(c10::kCPU, TORCH_FN(euclidean_distances)));
}

}  // namespace lantern
