#' Learning rate schedules
#'
#' With `t` the number of calls to the scheduler's `step()` so far:
#' * `lr_step()` multiplies the rate by `gamma` every `step_size` steps.
#' * `lr_lambda()` sets it to the initial rate times `lr_lambda(t)`.
#' * `lr_multiplicative()` multiplies it by `lr_lambda(t)` at each step.
#' * `lr_cosine_annealing()` takes it from the initial rate to `eta_min` along half a cosine wave of
#'   `T_max` steps, and then back up.
#'
#' All but `lr_lambda()` start each step from the optimizer's current rate, so they can be combined.
#'
#' @param optimizer The optimizer whose rates are set.
#' @param step_size The number of steps between reductions.
#' @param gamma The factor of each reduction.
#' @param lr_lambda A function of `t` that returns a factor, or a list with one function for each
#'   parameter group.
#' @param T_max The number of steps from the highest rate to the lowest.
#' @param eta_min The lowest rate.
#' @param last_epoch -1 to start. To resume with an optimizer whose state has been loaded, the last
#'   step that was completed.
#' @param verbose Report each new rate in a message?
#' @return A scheduler; [lr_scheduler()] lists its members.
#' @family schedulers
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_step(opt, step_size = 2, gamma = 0.5)
#' for (epoch in 1:5) {
#'   print(opt$param_groups[[1]]$lr)
#'   scheduler$step()
#' }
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

#' @rdname lr_step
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

#' @rdname lr_step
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

#' @rdname lr_step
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
