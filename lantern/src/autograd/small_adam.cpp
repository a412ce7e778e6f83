#include "autograd/small_adam.h"

#include <cmath>

namespace lantern {
namespace {

using Options = lantern_optimizer_options;
using State = std::array<at::Tensor, LANTERN_STATE_SIZE>;

template <typename Number>
void update(const Options& options, const at::Tensor& parameter, const at::Tensor& grad,
            const State& state) {
  const double step = *static_cast<float*>(state[LANTERN_STATE_STEP].data_ptr()) += 1;
  const bool is_decoupled = options.algorithm == LANTERN_ADAMW;
  const Number shrinking = is_decoupled ? 1 - options.lr * options.weight_decay : 1;
  const Number decay = is_decoupled ? 0 : options.weight_decay;
  const Number rate = options.lr / (1 - std::pow(options.beta1, step));
  const Number correction = std::sqrt(1 - std::pow(options.beta2, step));
  const Number mean_share = 1 - options.beta1;
  const Number square_share = 1 - options.beta2;
  const Number beta2 = options.beta2;
  const Number eps = options.eps;

  auto* values = static_cast<Number*>(parameter.data_ptr());
  const auto* slopes = static_cast<const Number*>(grad.const_data_ptr());
  auto* means = static_cast<Number*>(state[LANTERN_STATE_EXP_AVG].data_ptr());
  auto* squares = static_cast<Number*>(state[LANTERN_STATE_EXP_AVG_SQ].data_ptr());
  const auto loop = [&](auto slope_at) {
    for (int64_t i = 0, count = parameter.numel(); i < count; ++i) {
      const Number slope = slope_at(i);
      means[i] += mean_share * (slope - means[i]);
      squares[i] = squares[i] * beta2 + square_share * slope * slope;
      values[i] =
          values[i] * shrinking - rate * means[i] / (std::sqrt(squares[i]) / correction + eps);
    }
  };
  // No decay is not a decay of 0, which would make NaN of an infinite parameter.
  if (decay == 0) return loop([&](int64_t i) { return slopes[i]; });
  loop([&](int64_t i) { return slopes[i] + decay * values[i]; });
}

}  // namespace

bool suits_small_adam(const Options& options, const at::Tensor& parameter) {
  constexpr int64_t kMostElements = 4096;
  return options.algorithm != LANTERN_SGD && !options.amsgrad && parameter.is_cpu() &&
         parameter.numel() <= kMostElements;
}

void step_small_adam(const Options& options, const at::Tensor& parameter, const at::Tensor& grad,
                     const State& state) {
  const bool is_float = parameter.scalar_type() == at::kFloat;
  (is_float ? update<float> : update<double>)(options, parameter, grad, state);
  parameter.unsafeGetTensorImpl()->bump_version();
}

}  // namespace lantern
