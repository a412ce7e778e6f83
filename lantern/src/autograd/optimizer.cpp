#include "autograd/optimizer.h"

#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/_fused_sgd.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/maximum.h>
#include <ATen/ops/view_as_real.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "autograd/gradients.h"
#include "autograd/small_adam.h"
#include "base/handles.h"
#include "base/wrappers.h"
#include "checks/known_ranges.h"
#include "runtime/autocast.h"

namespace lantern {
namespace {

using Options = lantern_optimizer_options;

struct Update {
  lantern_optimizer_slot* slot;
  at::Tensor parameter;
  at::Tensor grad;
  std::array<at::Tensor, LANTERN_STATE_SIZE> state;
};

// Updates that one fused call can take: the same device and dtype.
struct Batch {
  std::vector<at::Tensor> parameters;
  std::vector<at::Tensor> grads;
  std::array<std::vector<at::Tensor>, LANTERN_STATE_SIZE> state;
};

bool is_step_count(const Options& options, size_t entry) {
  return options.algorithm != LANTERN_SGD && entry == LANTERN_STATE_STEP;
}

size_t state_size(const Options& options) {
  if (options.algorithm == LANTERN_SGD) return options.momentum != 0 ? 1 : 0;
  return options.amsgrad ? LANTERN_STATE_SIZE : LANTERN_STATE_MAX_EXP_AVG_SQ;
}

// The fused kernels walk raw memory, and trust all of this.
void check_matches(const at::Tensor& tensor, const at::Tensor& parameter, const char* what) {
  if (tensor.sizes() != parameter.sizes() || tensor.scalar_type() != parameter.scalar_type() ||
      tensor.device() != parameter.device()) {
    fail(LANTERN_ERROR_VALUE, "a parameter is ", parameter.scalar_type(), parameter.sizes(), " on ",
         parameter.device(), " but its ", what, " is ", tensor.scalar_type(), tensor.sizes(),
         " on ", tensor.device(), "; make the optimizer after moving or resizing the model");
  }
}

// Whether both keep their elements in one order, with no gaps.
bool is_laid_out_like(const at::Tensor& tensor, const at::Tensor& parameter) {
  if (tensor.layout() != at::kStrided || parameter.layout() != at::kStrided ||
      tensor.sizes() != parameter.sizes() || !parameter.is_non_overlapping_and_dense()) {
    return false;
  }
  if (tensor.is_contiguous() && parameter.is_contiguous()) return true;
  for (int64_t dim = 0; dim < tensor.dim(); ++dim) {
    if (tensor.size(dim) != 1 && tensor.stride(dim) != parameter.stride(dim)) return false;
  }
  return true;
}

// A module may be moved, or given another memory format, after its optimizer has state.
void follow(const at::Tensor& state, const at::Tensor& parameter) {
  if (state.is_meta() || parameter.is_meta()) return;
  if (state.device() != parameter.device()) state.set_data(state.to(parameter.device()));
  const bool can_be_alike = state.layout() == at::kStrided && state.sizes() == parameter.sizes() &&
                            is_laid_out_like(parameter, parameter);
  if (can_be_alike && !is_laid_out_like(state, parameter)) {
    state.set_data(at::empty_like(parameter, state.options()).copy_(state));
  }
}

Update prepare(const Options& options, lantern_optimizer_slot& slot, const at::Tensor& parameter) {
  Update update{&slot, parameter, gradient_of(parameter), {}};
  check_matches(update.grad, parameter, "gradient");
  const bool is_adam = options.algorithm != LANTERN_SGD;
  if (is_adam && update.grad.layout() != at::kStrided) {
    fail(LANTERN_ERROR_TYPE, "Adam cannot use sparse gradients; use SGD or dense gradients");
  }
  for (size_t entry = 0; entry < state_size(options); ++entry) {
    at::Tensor& state = update.state[entry];
    state = optional_tensor_of(slot.state[entry]);
    if (state.defined()) follow(state, parameter);
    forget_range(state);
    if (is_step_count(options, entry)) {
      if (!state.defined()) state = at::zeros({}, parameter.options().dtype(at::kFloat));
      if (state.numel() != 1 || state.scalar_type() != at::kFloat ||
          state.device() != parameter.device()) {
        fail(LANTERN_ERROR_VALUE, "the step count must be one float32 on ", parameter.device());
      }
    } else if (state.defined()) {
      check_matches(state, parameter, "optimizer state");
    } else if (is_adam) {
      state = at::zeros_like(parameter);
    }
  }
  return update;
}

bool can_fuse(const Options& options, const Update& update) {
  const at::Tensor& parameter = update.parameter;
  const c10::ScalarType dtype = parameter.scalar_type();
  const bool is_wide = dtype == at::kFloat || dtype == at::kDouble;
  const bool is_narrow = dtype == at::kHalf || dtype == at::kBFloat16;
  if (!(parameter.is_cpu() && is_wide) && !(parameter.is_cuda() && (is_wide || is_narrow))) {
    return false;
  }
  const auto is_laid_out_alike = [&](const at::Tensor& tensor) {
    return tensor.defined() && is_laid_out_like(tensor, parameter) && !tensor.is_neg() &&
           !tensor._is_zerotensor();
  };
  for (size_t entry = 0; entry < state_size(options); ++entry) {
    if (!is_step_count(options, entry) && !is_laid_out_alike(update.state[entry])) return false;
  }
  return is_laid_out_alike(parameter) && is_laid_out_alike(update.grad);
}

void add_to_batch(std::vector<Batch>& batches, const Options& options, const Update& update) {
  auto batch = std::find_if(batches.begin(), batches.end(), [&](const Batch& candidate) {
    const at::Tensor& first = candidate.parameters.front();
    return first.device() == update.parameter.device() && first.dtype() == update.parameter.dtype();
  });
  if (batch == batches.end()) batch = batches.emplace(batches.end());
  batch->parameters.push_back(update.parameter);
  batch->grads.push_back(update.grad);
  for (size_t entry = 0; entry < state_size(options); ++entry) {
    batch->state[entry].push_back(update.state[entry]);
  }
}

// On the CPU, an operator call for each count would take as long as a small model's update.
void count_step(const std::vector<at::Tensor>& counts) {
  if (!counts.front().is_cpu()) return at::_foreach_add_(counts, 1);
  for (const at::Tensor& count : counts) *count.mutable_data_ptr<float>() += 1;
}

void step_fused(const Options& options, const Batch& batch, std::optional<at::Tensor> skip) {
  if (skip) skip = skip->to(batch.parameters.front().device());
  const auto& state = batch.state;
  if (options.algorithm == LANTERN_SGD) {
    at::_fused_sgd_(batch.parameters, batch.grads, state[LANTERN_STATE_MOMENTUM],
                    options.weight_decay, options.momentum, options.lr, options.dampening,
                    options.nesterov != 0, /*maximize=*/false, /*is_first_step=*/false, {}, skip);
  } else {
    count_step(state[LANTERN_STATE_STEP]);
    const auto kernel = options.algorithm == LANTERN_ADAM ? &at::_ops::_fused_adam_::call
                                                          : &at::_ops::_fused_adamw_::call;
    kernel(batch.parameters, batch.grads, state[LANTERN_STATE_EXP_AVG],
           state[LANTERN_STATE_EXP_AVG_SQ], state[LANTERN_STATE_MAX_EXP_AVG_SQ],
           state[LANTERN_STATE_STEP], options.lr, options.beta1, options.beta2,
           options.weight_decay, options.eps, options.amsgrad != 0, /*maximize=*/false, {}, skip);
    if (skip) at::_foreach_add_(state[LANTERN_STATE_STEP], *skip, -1);
  }
  // The fused kernels do not, and a graph that saved the old values must refuse to use the new.
  for (const at::Tensor& parameter : batch.parameters) {
    parameter.unsafeGetTensorImpl()->bump_version();
  }
}

at::Tensor decayed_grad(const Options& options, const at::Tensor& parameter,
                        const at::Tensor& grad) {
  return options.weight_decay == 0 ? grad : parameter.mul(options.weight_decay).add_(grad);
}

void step_sgd(const Options& options, Update& update) {
  at::Tensor direction = decayed_grad(options, update.parameter, update.grad);
  if (options.momentum != 0) {
    at::Tensor& velocity = update.state[LANTERN_STATE_MOMENTUM];
    if (velocity.defined()) {
      velocity.mul_(options.momentum).add_(direction, 1 - options.dampening);
    } else {
      velocity = direction.clone();
    }
    direction = options.nesterov ? direction.add(velocity, options.momentum) : velocity;
  }
  update.parameter.add_(direction, -options.lr);
}

void step_adam(const Options& options, const Update& update) {
  const auto real = [](const at::Tensor& x) { return x.is_complex() ? at::view_as_real(x) : x; };
  const at::Tensor parameter = real(update.parameter);
  at::Tensor grad = real(update.grad.resolve_conj());
  const at::Tensor mean = real(update.state[LANTERN_STATE_EXP_AVG]);
  at::Tensor square = real(update.state[LANTERN_STATE_EXP_AVG_SQ]);
  const at::Tensor& step = update.state[LANTERN_STATE_STEP].add_(1);

  if (options.algorithm == LANTERN_ADAMW) {
    parameter.mul_(1 - options.lr * options.weight_decay);
  } else {
    grad = decayed_grad(options, parameter, grad);
  }
  mean.lerp_(grad, 1 - options.beta1);
  square.mul_(options.beta2).addcmul_(grad, grad, 1 - options.beta2);
  if (options.amsgrad) {
    at::Tensor largest = real(update.state[LANTERN_STATE_MAX_EXP_AVG_SQ]);
    square = at::maximum_out(largest, largest, square);
  }
  // 1 - beta^step stays a tensor, so that the host need not wait for a GPU's count.
  const auto correction = [&](double beta) {
    const at::Tensor count = step.is_mps() ? step : step.to(at::kDouble);
    return count.reshape({}).mul(std::log(beta)).expm1_().neg_();
  };
  const at::Tensor scale = square.sqrt().div_(correction(options.beta2).sqrt_()).add_(options.eps);
  parameter.addcdiv_(mean.div(correction(options.beta1)), scale, -options.lr);
}

}  // namespace

void optimizer_step(const Options* options, lantern_optimizer_slot* slots, size_t count) {
  optimizer_step_unless(options, slots, count, nullptr);
}

void optimizer_step_unless(const Options* options, lantern_optimizer_slot* slots, size_t count,
                           lantern_tensor skip) {
  if (options->algorithm < LANTERN_SGD || options->algorithm > LANTERN_ADAMW) {
    fail(LANTERN_ERROR_VALUE, "there is no optimizer with code ", options->algorithm);
  }
  refuse_in_transform("An optimizer cannot step");
  const c10::NoGradGuard no_grad;
  forget_autocast_copies();

  // Everything is checked before anything changes.
  std::vector<Update> updates;
  updates.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const at::Tensor parameter = tensor_of(slots[i].parameter);
    if (gradient_of(parameter).defined()) updates.push_back(prepare(*options, slots[i], parameter));
  }

  std::optional<at::Tensor> pending_skip;
  if (skip) {
    const at::Tensor flag = tensor_of(skip);
    if (flag.dim() != 0 || flag.scalar_type() != at::kFloat) {
      fail(LANTERN_ERROR_VALUE, "the flag to skip a step must be one float32 with no dimensions");
    }
    const auto reads_flag = [&](const Update& update) {
      return update.parameter.is_cuda() && can_fuse(*options, update);
    };
    if (std::all_of(updates.begin(), updates.end(), reads_flag)) {
      pending_skip = flag;
    } else if (flag.is_nonzero()) {
      return;
    }
  }

  std::vector<Batch> batches;
  for (Update& update : updates) {
    forget_range(update.parameter);
    const bool fuses = can_fuse(*options, update);
    if (fuses && suits_small_adam(*options, update.parameter)) {
      step_small_adam(*options, update.parameter, update.grad, update.state);
    } else if (fuses) {
      add_to_batch(batches, *options, update);
    } else if (options->algorithm == LANTERN_SGD) {
      step_sgd(*options, update);
    } else {
      step_adam(*options, update);
    }
  }
  for (const Batch& batch : batches) step_fused(*options, batch, pending_skip);

  for (Update& update : updates) {
    for (size_t entry = 0; entry < state_size(*options); ++entry) {
      lantern_tensor& state = update.slot->state[entry];
      if (!state) state = hand_over(std::move(update.state[entry]));
    }
  }
}

}  // namespace lantern
