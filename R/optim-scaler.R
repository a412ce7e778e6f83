# `state` starts as numbers. From the first update its scale and count of good steps are tensors
# beside the gradients, so that the host never waits to learn of an overflow.
GradScaler <- define_class(
  "AmpGradScaler",
  inherit = NULL,
  public = list(
    enabled = TRUE,
    state = NULL,
    # For each optimizer unscaled since the last update: `optimizer`, `overflowed` and `stepped`.
    pending = list(),
    initialize = function(state, enabled) {
      self$state <- state
      self$enabled <- enabled
    },
    scale = function(outputs) {
      if (self$enabled) scale_outputs(outputs, self$state$scale) else outputs
    },
    unscale_ = function(optimizer) {
      if (self$enabled) unscale_optimizer(self, optimizer)
      invisible()
    },
    step = function(optimizer, ...) {
      if (!is_optimizer(optimizer)) wrong_type(optimizer, "optimizer", "an optimizer")
      if (self$enabled) scaled_step(self, optimizer, ...) else optimizer$step(...)
    },
    update = function(new_scale = NULL) {
      if (self$enabled) update_scale(self, new_scale)
      invisible()
    },
    get_scale = function() if (self$enabled) as.numeric(self$state$scale) else 1,
    is_enabled = function() self$enabled,
    state_dict = function() if (self$enabled) lapply(self$state, as.numeric) else list(),
    load_state_dict = function(state_dict) {
      if (self$enabled) self$state <- loaded_scaler_state(state_dict, names(self$state))
      invisible(self)
    }
  )
)

#' Gradient scaling for float16
#'
#' @description
#' When a model runs in float16 under [with_autocast()], small gradients round to zero.
#' `cuda_amp_grad_scaler()` makes a scaler that prevents this. It multiplies the loss by a large
#' number, the scale, before `$backward()`. It divides the gradients by the same number before the
#' optimizer's step.
#'
#' If a gradient overflows, the scaler skips that step and lowers the scale. After many steps with
#' no overflow, it raises the scale. A few skipped steps at the start are normal.
#'
#' Despite its name, it works on any device. Keep the parameters themselves in float32. bfloat16 has
#' the range of float32, and needs no scaler.
#'
#' @section Methods:
#' Each step of training calls three methods, in this order:
#' * `scale(outputs)` returns the loss times the scale. It takes a tensor or a list of tensors.
#' * `step(optimizer, ...)` divides the gradients by the scale. If they are all finite, it calls
#'   `optimizer$step(...)`. It takes no closure. For SGD, Adam and AdamW, a GPU makes that decision
#'   itself, so R does not wait for it.
#' * `update(new_scale = NULL)` adjusts the scale, or sets it to `new_scale`. With several
#'   optimizers, call it once, after the last has stepped.
#'
#' The others are optional:
#' * `unscale_(optimizer)` divides the gradients before `step()`, so that you can clip or read them.
#'   `step()` then does not divide them again.
#' * `get_scale()` returns the scale as a number, and `is_enabled()` returns `enabled`.
#' * `state_dict()` returns the state as a list for a checkpoint, with PyTorch's names.
#'   `load_state_dict(state_dict)` restores it.
#'
#' @param init_scale The scale to start with.
#' @param growth_factor,growth_interval The scale is multiplied by `growth_factor`, which is above
#'   1, after `growth_interval` steps in a row with no overflow.
#' @param backoff_factor The scale is multiplied by this after an overflow. It is between 0 and 1.
#' @param enabled With `FALSE`, `step()` only calls the optimizer, and the other methods change
#'   nothing. One training loop then serves with and without float16.
#' @return A scaler: an R6 object with the methods below.
#' @examplesIf torch_is_installed()
#' model <- nn_linear(3, 1)
#' opt <- optim_sgd(model$parameters, lr = 0.1)
#' scaler <- cuda_amp_grad_scaler(init_scale = 2^20)
#' x <- torch_ones(4, 3)
#' y <- torch_full(c(4, 1), 5)
#'
#' # The first scales are too large for float16, so those steps are skipped
#' for (i in 1:10) {
#'   opt$zero_grad()
#'   loss <- with_autocast(
#'     nnf_mse_loss(model(x), y),
#'     device_type = "cpu", dtype = torch_float16()
#'   )
#'   scaler$scale(loss)$backward()
#'   scaler$step(opt)
#'   scaler$update()
#'   cat("loss", loss$item(), "and scale", scaler$get_scale(), "\n")
#' }
#' @seealso [with_autocast()], and `vignette("gpu", package = "torch")`.
#' @concept gpu
#' @export
cuda_amp_grad_scaler <- function(init_scale = 2^16, growth_factor = 2, backoff_factor = 0.5,
                                 growth_interval = 2000, enabled = TRUE) {
  scale <- checked_scale(init_scale, "init_scale")
  state <- scaler_state(scale, growth_factor, backoff_factor, growth_interval, 0)
  GradScaler$new(state, check_flag(enabled))
}

scaler_state <- function(scale, growth_factor, backoff_factor, growth_interval, growth_tracker) {
  if (check_number(growth_factor) <= 1) wrong_value(growth_factor, "growth_factor", "above 1")
  if (check_number(backoff_factor) <= 0 || backoff_factor >= 1) {
    wrong_value(backoff_factor, "backoff_factor", "above 0 and below 1")
  }
  list(
    scale = scale, growth_factor = growth_factor, backoff_factor = backoff_factor,
    growth_interval = check_whole_number(growth_interval, min = 1),
    `_growth_tracker` = check_whole_number(growth_tracker, min = 0, arg = "_growth_tracker")
  )
}

loaded_scaler_state <- function(state_dict, names) {
  if (!is.list(state_dict)) wrong_type(state_dict, "state_dict", "a scaler's `$state_dict()`")
  absent <- setdiff(names, names(state_dict))
  if (length(absent) > 0L) {
    value_error(
      "`state_dict` lacks `", absent[[1L]], "`. It must come from a scaler that was enabled."
    )
  }
  scaler_state(
    checked_scale(state_dict$scale, "scale"), state_dict$growth_factor, state_dict$backoff_factor,
    state_dict$growth_interval, state_dict$`_growth_tracker`
  )
}

round_to_float32 <- function(x) {
  readBin(writeBin(as.double(x), raw(), size = 4L), "double", size = 4L)
}

checked_scale <- function(x, arg) {
  if (is_torch_tensor(x) && x$numel() == 1L) x <- x$item()
  scale <- round_to_float32(check_number(x, arg = arg))
  if (scale <= 0 || scale == Inf) wrong_value(x, arg, "positive, and finite as a float32")
  scale
}

# `value` is a number or a tensor.
scalar_on <- function(value, device, dtype = "float32") {
  if (is_torch_tensor(value)) {
    aten("to.device", value, device, dtype)
  } else {
    aten("scalar_tensor", value, dtype = dtype, device = device)
  }
}

# A float32 factor widens a float16 loss, which the scale itself would overflow.
scale_outputs <- function(outputs, scale) {
  if (is.list(outputs)) {
    return(lapply(outputs, scale_outputs, scale))
  }
  if (!is_torch_tensor(outputs)) wrong_type(outputs, "outputs", "a tensor or a list of tensors")
  aten("mul", outputs, scalar_on(scale, outputs$device))
}

pending_position <- function(self, optimizer) {
  Position(function(entry) identical(entry$optimizer, optimizer), self$pending, nomatch = 0L)
}

unscale_optimizer <- function(self, optimizer) {
  if (!is_optimizer(optimizer)) wrong_type(optimizer, "optimizer", "an optimizer")
  if (pending_position(self, optimizer) > 0L) {
    runtime_error("The gradients of `optimizer` are already unscaled. Call `$update()` first.")
  }
  overflowed <- unscale_gradients(group_params(optimizer$param_groups), self$state$scale)
  entry <- list(optimizer = optimizer, overflowed = overflowed, stepped = FALSE)
  self$pending <- c(self$pending, list(entry))
  length(self$pending)
}

# Divides in place. The result is a tensor that holds 1 if any element is infinite or NaN, else 0.
unscale_gradients <- function(parameters, scale) {
  groups <- .Call(ffi_gradients_by_kind, parameters)
  if (length(groups) == 0L) {
    runtime_error(
      "No parameter of `optimizer` has a gradient. Call `scaler$scale(loss)$backward()` first."
    )
  }
  for (group in groups) {
    if (dtype_name(group[[1L]]$dtype) == "float16") {
      value_error(
        "`optimizer` has float16 parameters, whose gradients would round to zero when unscaled. ",
        "Keep the model in float32 and run it under `with_autocast()`."
      )
    }
  }
  any_flag(with_no_grad(lapply(groups, unscale_alike, scale)))
}

unscale_alike <- function(gradients, scale) {
  device <- gradients[[1L]]$device
  if (gradients[[1L]]$is_sparse()) gradients <- lapply(gradients, function(x) aten("_values", x))
  flag <- scalar_on(0, device)
  inverse <- aten("reciprocal", scalar_on(scale, device))
  aten("_amp_foreach_non_finite_check_and_unscale_", gradients, flag, inverse)
  flag
}

# A scaler that 1.1.0 saved in the midst of a step holds a logical.
overflow_flag <- function(entry) {
  flag <- entry$overflowed
  if (is.logical(flag)) scalar_on(as.double(flag), "cpu") else flag
}

any_flag <- function(flags) {
  flag <- flags[[1L]]
  for (other in flags[-1L]) flag <- aten("maximum", flag, scalar_on(other, flag$device))
  flag
}

scaled_step <- function(self, optimizer, ...) {
  if (any(vapply(list(...), is.function, NA))) {
    value_error("A scaler's `$step()` takes no `closure`, whose gradients it could not unscale.")
  }
  position <- pending_position(self, optimizer)
  if (position == 0L) position <- unscale_optimizer(self, optimizer)
  if (self$pending[[position]]$stepped) {
    runtime_error("`optimizer` has already stepped. Call `$update()` after each `$step()`.")
  }
  overflowed <- overflow_flag(self$pending[[position]])
  algorithm <- if (...length() == 0L) native_algorithm(optimizer)
  result <- if (!is.null(algorithm)) {
    native_step(optimizer, algorithm, NULL, skip = overflowed)
  } else if (!as.logical(overflowed)) {
    optimizer$step(...)
  }
  self$pending[[position]]$stepped <- TRUE
  invisible(result)
}

update_scale <- function(self, new_scale) {
  if (!is.null(new_scale)) {
    self$state$scale <- checked_scale(new_scale, "new_scale")
  } else if (length(self$pending) == 0L) {
    runtime_error("There is nothing to update the scale from. Call `$step()` before `$update()`.")
  } else {
    flags <- lapply(self$pending, overflow_flag)
    self$state <- next_scaler_state(self$state, any_flag(flags))
  }
  self$pending <- list()
}

next_scaler_state <- function(state, overflowed) {
  device <- overflowed$device
  # Copies, as a clone of the scaler shares the tensors.
  scale <- aten("clone", scalar_on(state$scale, device))
  good_steps <- aten("clone", scalar_on(state$`_growth_tracker`, device, "int32"))
  aten(
    "_amp_update_scale_", scale, good_steps, overflowed, state$growth_factor, state$backoff_factor,
    min(state$growth_interval, .Machine$integer.max)
  )
  # From zero the scale could never come back.
  state$scale <- aten("clamp_min_", scale, 2^-126)
  state$`_growth_tracker` <- good_steps
  state
}
