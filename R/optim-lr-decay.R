#' Schedules that warm up or decay
#'
#' With `t` the number of calls to the scheduler's `step()` so far:
#' * `lr_linear()` multiplies the initial rate by a factor that goes in a straight line from
#'   `start_factor` to `end_factor`, which it reaches at `t = total_iters`.
#' * `lr_constant()` multiplies it by `factor` while `t < total_iters`.
#' * `lr_polynomial()` multiplies it by `(1 - t / total_iters)^power`, and leaves it at 0 after.
#' * `lr_exponential()` multiplies the rate by `gamma` at each step.
#' * `lr_multi_step()` multiplies it by `gamma` whenever `t` is one of the `milestones`.
#'
#' Each starts a step from the optimizer's current rate, so [lr_chained()] can combine them.
#'
#' @inheritParams lr_step
#' @param start_factor,end_factor,factor Factors from 0 to 1.
#' @param total_iters The number of steps after which the rate stays as it is.
#' @param power The exponent of the decay. With 1 it is a straight line.
#' @param milestones The steps at which to reduce the rate. One that is given twice counts twice.
#' @inherit lr_step return
#' @family schedulers
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_linear(opt, start_factor = 0.25, total_iters = 3)
#' for (epoch in 1:5) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
#' @export
lr_linear <- lr_scheduler(
  "lr_linear",
  initialize = function(optimizer, start_factor = 1 / 3, end_factor = 1, total_iters = 5,
                        last_epoch = -1, verbose = FALSE) {
    self$start_factor <- check_number(start_factor, min = 0, max = 1)
    self$end_factor <- check_number(end_factor, min = 0, max = 1)
    self$total_iters <- check_whole_number(total_iters, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    rescaled_rates(self, function(done) self$start_factor * (1 - done) + self$end_factor * done)
  }
)

#' @rdname lr_linear
#' @export
lr_constant <- lr_scheduler(
  "lr_constant",
  initialize = function(optimizer, factor = 1 / 3, total_iters = 5, last_epoch = -1,
                        verbose = FALSE) {
    self$factor <- check_number(factor, min = 0, max = 1)
    self$total_iters <- check_whole_number(total_iters, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() rescaled_rates(self, function(done) if (done < 1) self$factor else 1)
)

#' @rdname lr_linear
#' @export
lr_polynomial <- lr_scheduler(
  "lr_polynomial",
  initialize = function(optimizer, total_iters = 5, power = 1, last_epoch = -1, verbose = FALSE) {
    self$total_iters <- check_whole_number(total_iters, min = 1)
    self$power <- check_finite_number(power, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() rescaled_rates(self, function(done) (1 - done)^self$power)
)

# The current rates, with the last step's factor exchanged for this one's. `factor(done)` gets the
# share of `total_iters` that has passed.
rescaled_rates <- function(scheduler, factor) {
  at <- function(epoch) {
    factor(if (epoch < scheduler$total_iters) epoch / scheduler$total_iters else 1)
  }
  now <- at(scheduler$last_epoch)
  before <- if (scheduler$last_epoch == 0) 1 else at(scheduler$last_epoch - 1)
  rates <- group_values(scheduler$optimizer, "lr")
  if (now == before) {
    rates
  } else if (before == 0) {
    base_rates(scheduler) * now
  } else {
    rates * (now / before)
  }
}

#' @rdname lr_linear
#' @export
lr_exponential <- lr_scheduler(
  "lr_exponential",
  initialize = function(optimizer, gamma, last_epoch = -1, verbose = FALSE) {
    self$gamma <- check_finite_number(gamma, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    group_values(self$optimizer, "lr") * if (self$last_epoch > 0) self$gamma else 1
  }
)

#' @rdname lr_linear
#' @export
lr_multi_step <- lr_scheduler(
  "lr_multi_step",
  initialize = function(optimizer, milestones, gamma = 0.1, last_epoch = -1, verbose = FALSE) {
    self$milestones <- as_milestones(milestones)
    self$gamma <- check_finite_number(gamma, min = 0)
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    group_values(self$optimizer, "lr") * self$gamma^sum(self$milestones == self$last_epoch)
  },
  load_state_dict = function(state_dict) {
    # PyTorch saves how often each step occurs, under its number.
    counts <- if (is.list(state_dict)) state_dict[["milestones"]]
    if (!is.null(names(counts))) {
      state_dict$milestones <- rep(as.numeric(names(counts)), unlist(counts))
    }
    super$load_state_dict(state_dict)
  }
)

as_milestones <- function(milestones) {
  if (length(milestones) == 0L) numeric() else unname(check_integers(milestones, min = 0))
}
