#' Warm up or decay over a fixed number of steps
#'
#' @description
#' These schedulers change the learning rate during the first `total_iters` steps, and then leave it
#' alone. Let `lr` be the initial rate, and `t` the number of calls to `$step()` so far. The share
#' of the way that is done is `done <- min(t / total_iters, 1)`.
#'
#' * `lr_linear()` moves the rate in a straight line. It is
#'   `lr * (start_factor + (end_factor - start_factor) * done)`. This is the usual warm-up.
#' * `lr_constant()` holds the rate at `lr * factor`, and returns to `lr` after `total_iters` steps.
#' * `lr_polynomial()` lowers the rate to `lr * (1 - done)^power`. It ends at 0, and stays there.
#'
#' Each step starts from the optimizer's current rate, so [lr_chained()] can combine these with
#' other schedulers.
#'
#' @inheritParams lr_step
#' @param start_factor,end_factor The factors at the start and at the end, each from 0 to 1.
#' @param factor The factor for the first `total_iters` steps, from 0 to 1.
#' @param total_iters The number of steps after which the rate no longer changes.
#' @param power The exponent of the decay. With 1, the rate falls in a straight line.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' w <- torch_ones(1, requires_grad = TRUE)
#' rates <- function(scheduler) replicate(6, {
#'   rate <- scheduler$get_last_lr()
#'   scheduler$step()
#'   rate
#' })
#' rates(lr_linear(optim_sgd(w, lr = 1), start_factor = 0.25, total_iters = 3))
#' rates(lr_constant(optim_sgd(w, lr = 1), factor = 0.1, total_iters = 3))
#' rates(lr_polynomial(optim_sgd(w, lr = 1), total_iters = 4, power = 2))
#' @seealso [lr_sequential()] to follow a warm-up with a decay such as [lr_cosine_annealing()].
#' @concept schedulers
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

#' @rdname lr_step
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

#' @rdname lr_step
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
