#' @rdname lr_step
#' @export
lr_step <- lr_scheduler(
  "lr_step",
  initialize = function(optimizer, step_size, gamma = 0.1, last_epoch = -1) {
    self$step_size <- check_whole_number(step_size, min = 1)
    self$gamma <- check_finite_number(gamma, min = 0)
    super$initialize(optimizer, last_epoch)
  },
  get_lr = function() {
    due <- self$last_epoch > 0 && self$last_epoch %% self$step_size == 0
    group_values(self$optimizer, "lr") * if (due) self$gamma else 1
  }
)

#' Set the learning rate by a function of your own
#'
#' @description
#' These schedulers call your function `lr_lambda` with `t`, the number of calls to their `$step()`
#' so far. It returns a factor for the learning rate.
#'
#' * `lr_lambda()` sets the rate to the initial rate times `lr_lambda(t)`. Here `t` counts from 0:
#'   the first call, `lr_lambda(0)`, gives the factor for the first epoch.
#' * `lr_multiplicative()` multiplies the current rate by `lr_lambda(t)`, so the factors build up.
#'   The first epoch has the initial rate, and the first call is `lr_lambda(1)`.
#'
#' `lr_lambda()` overwrites any change that you or another scheduler made to the rate, while
#' `lr_multiplicative()` keeps it.
#'
#' @inheritParams lr_step
#' @param lr_lambda A function that takes `t` and returns one number. A list of functions gives
#'   each parameter group its own.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' w <- torch_ones(1, requires_grad = TRUE)
#' rates <- function(scheduler) replicate(6, {
#'   rate <- scheduler$get_last_lr()
#'   scheduler$step()
#'   rate
#' })
#'
#' # Warm up over four epochs
#' rates(lr_lambda(optim_sgd(w, lr = 1), function(t) min(1, (t + 1) / 4)))
#'
#' # Halve the rate at each step from the third on
#' rates(lr_multiplicative(optim_sgd(w, lr = 1), function(t) if (t >= 3) 0.5 else 1))
#' @seealso [lr_scheduler()] to define a scheduler with state of its own.
#' @concept schedulers
#' @export
lr_lambda <- lr_scheduler(
  "lr_lambda",
  initialize = function(optimizer, lr_lambda, last_epoch = -1, verbose = FALSE) {
    check_scheduler_arguments(optimizer, last_epoch, verbose)
    self$lr_lambdas <- per_group(lr_lambda, optimizer, check_function)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() base_rates(self) * lambda_factors(self)
)

#' @rdname lr_lambda
#' @export
lr_multiplicative <- lr_scheduler(
  "lr_multiplicative",
  initialize = function(optimizer, lr_lambda, last_epoch = -1, verbose = FALSE) {
    check_scheduler_arguments(optimizer, last_epoch, verbose)
    self$lr_lambdas <- per_group(lr_lambda, optimizer, check_function)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    group_values(self$optimizer, "lr") * if (self$last_epoch > 0) lambda_factors(self) else 1
  }
)

lambda_factors <- function(scheduler) {
  epoch <- scheduler$last_epoch
  check_group_count(scheduler, length(scheduler$lr_lambdas))
  vapply(scheduler$lr_lambdas, function(lr_lambda) {
    check_finite_number(lr_lambda(epoch), arg = paste0("lr_lambda(", epoch, ")"))
  }, 0)
}

group_numbers <- function(x, optimizer, arg = deparse(substitute(x))) {
  unlist(per_group(x, optimizer, check_finite_number, min = 0, arg = arg))
}

check_group_count <- function(scheduler, expected) {
  count <- length(scheduler$optimizer$param_groups)
  if (count != expected) {
    value_error(
      "The scheduler was made for ", expected, " parameter group(s) but `optimizer` now has ",
      count, ". Create the scheduler after adding all groups."
    )
  }
}

base_rates <- function(scheduler) {
  check_group_count(scheduler, length(scheduler$base_lrs))
  unlist(scheduler$base_lrs)
}

#' @rdname lr_cosine_annealing
#' @export
lr_cosine_annealing <- lr_scheduler(
  "lr_cosine_annealing",
  initialize = function(optimizer, T_max, eta_min = 0, last_epoch = -1, verbose = FALSE) {
    self$T_max <- check_positive_number(T_max)
    self$eta_min <- check_finite_number(eta_min, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    epoch <- self$last_epoch
    rates <- group_values(self$optimizer, "lr")
    height <- function(epoch) (1 + cospi(epoch / self$T_max)) / 2
    if (epoch == 0) {
      rates
    } else if (self$.step_count == 1) {
      self$eta_min + (base_rates(self) - self$eta_min) * height(epoch)
    } else if (height(epoch - 1) == 0) {
      # At the bottom of the wave there is nothing left to scale.
      rates + (base_rates(self) - self$eta_min) * height(epoch)
    } else {
      self$eta_min + (rates - self$eta_min) * height(epoch) / height(epoch - 1)
    }
  }
)
