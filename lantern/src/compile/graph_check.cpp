#include "compile/graph_check.h"

#include <ATen/Context.h>
#include <ATen/ops/view_as_real.h>

#include <algorithm>
#include <utility>

namespace lantern::compile {
namespace {

constexpr int64_t kMostValues = int64_t{1} << 20;

// The largest that is finite.
double magnitude(const at::Tensor& x) {
  return x.to(at::kDouble).nan_to_num(0, 0, 0).abs().max().item<double>();
}

double tolerance_for(const at::Tensor& x) { return x.element_size() < 4 ? 0.03 : 0.001; }

}  // namespace

Checkpoint::Checkpoint(std::vector<at::Tensor> tensors, c10::Device device)
    : tensors_(std::move(tensors)),
      generator_(at::globalContext().defaultGenerator(device)),
      generator_state_(generator_.get_state()) {
  for (const at::Tensor& tensor : tensors_) copies_.push_back(tensor.cpu());
  // Winding it back would have cuDNN seed its own dropout again, so the draws come from a copy.
  set_aside_ = generator_.graphsafe_get_state();
  generator_.graphsafe_set_state(generator_.clone());
}

Checkpoint::~Checkpoint() {
  try {
    put_generator_at(generator_.get_state());
  } catch (const c10::Error&) {  // NOLINT(bugprone-empty-catch): the device has failed
  }
}

void Checkpoint::put_generator_at(const at::Tensor& state) {
  if (set_aside_.defined()) generator_.graphsafe_set_state(std::exchange(set_aside_, {}));
  if (!generator_.get_state().equal(state)) generator_.set_state(state);
}

void Checkpoint::restore() {
  for (size_t i = 0; i < tensors_.size(); ++i) tensors_[i].copy_(copies_[i]);
  put_generator_at(generator_state_);
}

Outcome::Outcome(const std::vector<at::Tensor>& tensors, c10::Device device)
    : samples_{at::globalContext().defaultGenerator(device).get_state()} {
  for (const at::Tensor& tensor : tensors) {
    // An odd step does not keep to a few columns of the usual shapes.
    const int64_t step = (tensor.numel() / kMostValues + 1) | 1;
    const at::Tensor sample = tensor.slice(0, 0, tensor.numel(), step).cpu();
    samples_.push_back(sample.is_complex() ? at::view_as_real(sample) : sample);
  }
}

bool Outcome::agrees_with(const Outcome& other) const {
  std::vector<double> magnitudes;
  for (const at::Tensor& x : samples_) {
    if (x.is_floating_point()) magnitudes.push_back(magnitude(x));
  }
  // A gradient that should be zero, as that of a bias before a normalization, is all rounding.
  std::vector<double> sorted = magnitudes;
  std::sort(sorted.begin(), sorted.end());
  const double least = sorted.empty() ? 0 : sorted[(sorted.size() - 1) / 2] / 10;

  auto own = magnitudes.begin();
  for (size_t i = 0; i < samples_.size(); ++i) {
    const at::Tensor& x = samples_[i];
    const at::Tensor& y = other.samples_[i];
    const bool agrees =
        x.is_floating_point()
            ? x.to(at::kDouble)
                  .allclose(y.to(at::kDouble), 0, tolerance_for(x) * std::max(*own++, least),
                            /*equal_nan=*/true)
            : x.equal(y);
    if (!agrees) return false;
  }
  return true;
}

}  // namespace lantern::compile
