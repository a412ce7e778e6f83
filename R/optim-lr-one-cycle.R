#' The one-cycle schedule
#'
#' @description
#' `lr_one_cycle()` raises the learning rate once, and then lowers it for the rest of the training.
#' The rate starts at `max_lr / div_factor`, rises to `max_lr`, and ends at
#' `max_lr / div_factor / final_div_factor`. The rate that the optimizer was made with is not used.
#'
#' By default the optimizer's momentum moves the opposite way, so it is lowest when the rate is
#' highest.
#'
#' Call the scheduler's `$step()` after every batch, not after every epoch. Calling it more than
#' `total_steps` times is an error.
#'
#' @inheritParams lr_step
#' @param max_lr The highest rate: one number, or one for each parameter group.
#' @param total_steps The number of batches in the whole training. If it is `NULL`, it is
#'   `epochs * steps_per_epoch`.
#' @param epochs,steps_per_epoch The number of epochs, and the number of batches in each. Give both,
#'   or else `total_steps`.
#' @param pct_start The share of the steps in which the rate rises, from 0 to 1. With
#'   `three_phase = TRUE`, it can be at most 0.5.
#' @param anneal_strategy The shape of the rise and the fall: `"cos"` for half a cosine wave, or
#'   `"linear"` for a straight line.
#' @param cycle_momentum If `TRUE`, the scheduler also sets the optimizer's `momentum`, or the first
#'   of its `betas`. Give `FALSE` for an optimizer that has neither.
#' @param base_momentum,max_momentum The momentum at the highest rate, and at both ends of a cycle.
#'   Each is one number, or one for each parameter group.
#' @param div_factor The highest rate divided by the first.
#' @param final_div_factor The first rate divided by the last.
#' @param three_phase If `TRUE`, the rate falls back to its first value as quickly as it rose. A
#'   third phase then lowers it to the last value.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' opt <- optim_adam(torch_ones(1, requires_grad = TRUE))
#' scheduler <- lr_one_cycle(opt, max_lr = 0.1, epochs = 2, steps_per_epoch = 5)
#'
#' # The third of the ten batches has the highest rate
#' for (batch in 1:10) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
#' @seealso [lr_cyclic()] for repeated cycles, and [lr_cosine_annealing()] for the fall alone.
#' @concept schedulers
#' @export
lr_one_cycle <- lr_scheduler(
  "lr_one_cycle",
  initialize = function(optimizer, max_lr, total_steps = NULL, epochs = NULL,
                        steps_per_epoch = NULL, pct_start = 0.3, anneal_strategy = "cos",
                        cycle_momentum = TRUE, base_momentum = 0.85, max_momentum = 0.95,
                        div_factor = 25, final_div_factor = 1e4, last_epoch = -1,
                        verbose = FALSE, three_phase = FALSE) {
    check_scheduler_arguments(optimizer, last_epoch, verbose)
    self$total_steps <- cycle_length(total_steps, epochs, steps_per_epoch)
    self$three_phase <- check_flag(three_phase)
    self$pct_start <- check_number(pct_start, min = 0, max = if (three_phase) 0.5 else 1)
    self$anneal_strategy <- check_choice(anneal_strategy, c("cos", "linear"))
    self$cycle_momentum <- check_flag(cycle_momentum)
    check_positive_number(div_factor)
    check_positive_number(final_div_factor)
    peak <- group_numbers(max_lr, optimizer)
    limits <- list(
      initial_lr = peak / div_factor, max_lr = peak, min_lr = peak / div_factor / final_div_factor
    )
    if (cycle_momentum) {
      check_has_momentum(optimizer)
      limits$max_momentum <- group_numbers(max_momentum, optimizer)
      limits$base_momentum <- group_numbers(base_momentum, optimizer)
    }
    if (last_epoch == -1) {
      for (name in names(limits)) set_group_values(optimizer, name, limits[[name]])
    }
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    if (self$last_epoch > self$total_steps) {
      value_error(
        "The cycle has ", self$total_steps, " steps and all have been taken. Set `total_steps` ",
        "to the number of times that `step()` is called."
      )
    }
    cycle_values(self, "initial_lr", "max_lr", "min_lr")
  },
  step = function() invisible(in_each_call(step_cycle, self))
)

step_cycle <- function(scheduler) {
  step_scheduler(scheduler)
  if (scheduler$cycle_momentum) {
    momenta <- cycle_values(scheduler, "max_momentum", "base_momentum", "max_momentum")
    set_momenta(scheduler$optimizer, momenta)
  }
  NULL
}

cycle_length <- function(total_steps, epochs, steps_per_epoch) {
  if (!is.null(total_steps)) {
    return(check_whole_number(total_steps, min = 1))
  }
  if (is.null(epochs) || is.null(steps_per_epoch)) {
    value_error("Give either `total_steps`, or both `epochs` and `steps_per_epoch`.")
  }
  check_whole_number(epochs, min = 1) * check_whole_number(steps_per_epoch, min = 1)
}

# Each group's current value on the way through the three that it holds under these names.
cycle_values <- function(scheduler, first, turn, last) {
  step <- scheduler$last_epoch
  turning_step <- scheduler$pct_start * scheduler$total_steps - 1
  returns <- isTRUE(scheduler$three_phase)
  stops <- c(0, turning_step, if (returns) 2 * turning_step, scheduler$total_steps - 1)
  names <- c(first, turn, if (returns) first, last)
  phase <- min(which(step <= stops[-1L]), length(stops) - 1L)
  span <- stops[phase + 0:1]
  done <- if (span[[2L]] > span[[1L]]) (step - span[[1L]]) / (span[[2L]] - span[[1L]]) else 1
  # The step after the last batch would carry a straight line below zero.
  done <- if (scheduler$anneal_strategy == "cos") (1 - cospi(done)) / 2 else min(done, 1)
  from <- group_values(scheduler$optimizer, names[[phase]])
  to <- group_values(scheduler$optimizer, names[[phase + 1L]])
  from * (1 - done) + to * done
}

check_has_momentum <- function(optimizer) {
  if (!any(c("momentum", "betas") %in% names(optimizer$defaults))) {
    value_error("`optimizer` has no `momentum` or `betas`. Use `cycle_momentum = FALSE`.")
  }
}

set_momenta <- function(optimizer, momenta) {
  if ("betas" %in% names(optimizer$defaults)) {
    for (i in seq_along(momenta)) optimizer$param_groups[[i]][["betas"]][[1L]] <- momenta[[i]]
  } else {
    set_group_values(optimizer, "momentum", momenta)
  }
}
