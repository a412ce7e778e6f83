// One optimizer step over many parameters, on libtorch's fused kernels where they apply.

#include <ATen/ops/_foreach_add.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/_fused_sgd.h>
#include <ATen/ops/maximum.h>
#include <ATen/ops/view_as_real.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "entries.h"
#include "handles.h"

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

Update prepare(const Options& options, lantern_optimizer_slot& slot, const at::Tensor& parameter) {
  Update update{&slot, parameter, parameter.grad(), {}};
  check_matches(update.grad, parameter, "gradient");
  const bool is_adam = options.algorithm != LANTERN_SGD;
  if (is_adam && update.grad.layout() != at::kStrided) {
    fail(LANTERN_ERROR_TYPE, "Adam cannot use sparse gradients; use SGD or dense gradients");
  }
  for (size_t entry = 0; entry < state_size(options); ++entry) {
    at::Tensor& state = update.state[entry];
    state = optional_tensor_of(slot.state[entry]);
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
    return tensor.defined() && tensor.layout() == at::kStrided && tensor.is_contiguous() &&
           !tensor.is_neg() && !tensor._is_zerotensor();
  };
  for (size_t entry = 0; entry < state_size(options); ++entry) {
    if (!is_laid_out_alike(update.state[entry])) return false;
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

void step_fused(const Options& options, const Batch& batch) {
  const auto& state = batch.state;
  if (options.algorithm == LANTERN_SGD) {
    at::_fused_sgd_(batch.parameters, batch.grads, state[LANTERN_STATE_MOMENTUM],
                    options.weight_decay, options.momentum, options.lr, options.dampening,
                    options.nesterov != 0, /*maximize=*/false, /*is_first_step=*/false);
  } else {
    count_step(state[LANTERN_STATE_STEP]);
    const auto kernel = options.algorithm == LANTERN_ADAM ? &at::_ops::_fused_adam_::call
                                                          : &at::_ops::_fused_adamw_::call;
    kernel(batch.parameters, batch.grads, state[LANTERN_STATE_EXP_AVG],
           state[LANTERN_STATE_EXP_AVG_SQ], state[LANTERN_STATE_MAX_EXP_AVG_SQ],
           state[LANTERN_STATE_STEP], options.lr, options.beta1, options.beta2,
           options.weight_decay, options.eps, options.amsgrad != 0, /*maximize=*/false, {}, {});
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
  const auto step = update.state[LANTERN_STATE_STEP].add_(1).item<double>();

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
  const at::Tensor scale =
      square.sqrt().div_(std::sqrt(1 - std::pow(options.beta2, step))).add_(options.eps);
  parameter.addcdiv_(mean, scale, -options.lr / (1 - std::pow(options.beta1, step)));
}

}  // namespace

void optimizer_step(const Options* options, lantern_optimizer_slot* slots, size_t count) {
  if (options->algorithm < LANTERN_SGD || options->algorithm > LANTERN_ADAMW) {
    fail(LANTERN_ERROR_VALUE, "there is no optimizer with code ", options->algorithm);
  }
  const c10::NoGradGuard no_grad;
  forget_autocast_copies();

  // Everything is checked before anything changes.
  std::vector<Update> updates;
  updates.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const at::Tensor parameter = tensor_of(slots[i].parameter);
    if (parameter.grad().defined()) updates.push_back(prepare(*options, slots[i], parameter));
  }

  std::vector<Batch> batches;
  for (Update& update : updates) {
    if (can_fuse(*options, update)) {
      add_to_batch(batches, *options, update);
    } else if (options->algorithm == LANTERN_SGD) {
      step_sgd(*options, update);
    } else {
      step_adam(*options, update);
    }
  }
  for (const Batch& batch : batches) step_fused(*options, batch);

  for (Update& update : updates) {
    for (size_t entry = 0; entry < state_size(*options); ++entry) {
      lantern_tensor& state = update.slot->state[entry];
      if (!state) state = hand_over(std::move(update.state[entry]));
    }
  }
}

}  // namespace lantern
