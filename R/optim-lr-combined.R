# Schedulers that step others, which they keep in `.schedulers`.

CombinedScheduler <- define_class(
  "lr_combined",
  inherit = LRScheduler,
  public = list(
    state_dict = function() {
      state <- super$state_dict()
      state$.schedulers <- lapply(self$.schedulers, function(part) part$state_dict())
      state
    },
    load_state_dict = function(state_dict) {
      state_dict <- checked_scheduler_state(self, state_dict)
      states <- state_dict[[".schedulers"]]
      if (!is.list(states) || length(states) != length(self$.schedulers)) {
        value_error(
          "`state_dict` is for ", length(states), " combined scheduler(s) but this one has ",
          length(self$.schedulers), ". Load it into a scheduler built like the one that saved it."
        )
      }
      parts <- scheduler_parts(self)
      states <- Map(checked_scheduler_state, parts, states)
      super$load_state_dict(state_dict[names(state_dict) != ".schedulers"])
      # A part's last rates are not the optimizer's.
      rates <- group_values(self$optimizer, "lr")
      for (i in seq_along(parts)) parts[[i]]$load_state_dict(states[[i]])
      set_group_values(self$optimizer, "lr", rates)
      invisible(self)
    }
  ),
  private = list(deep_clone = function(name, value) {
    if (name == ".schedulers") {
      lapply(value, copy_scheduler)
    } else if (R6::is.R6(value)) {
      value$clone(deep = TRUE)
    } else {
      value
    }
  })
)

copy_scheduler <- function(scheduler) {
  copy <- scheduler$clone()
  if (!is.null(copy$.schedulers)) copy$.schedulers <- lapply(copy$.schedulers, copy_scheduler)
  copy
}

# The parts of a deep clone learn of its optimizer here.
scheduler_parts <- function(scheduler) {
  for (part in scheduler$.schedulers) part$optimizer <- scheduler$optimizer
  scheduler$.schedulers
}

#' Combine schedules
#'
#' @description
#' These make one scheduler out of several.
#'
#' * `lr_sequential()` runs the schedulers one after another, such as a warm-up and then a decay.
#' * `lr_chained()` steps all of them every time, so that their factors multiply.
#'
#' Call `$step()` only on the combined scheduler, and not on its parts. Its `$state_dict()` includes
#' the states of the parts.
#'
#' @details
#' In a sequence, each scheduler counts its own steps from 0 when its turn comes. Most then start
#' from the optimizer's initial rate, whatever the one before left. [lr_multiplicative()] and
#' [lr_swa()] go on from the rate that they find, as does a scheduler of your own that reads the
#' current rate. [lr_swa()] also takes its first step as it takes over, so it reaches `swa_lr` one
#' step sooner than it would alone.
#'
#' @inheritParams lr_step
#' @param optimizer The optimizer whose learning rates are set. `lr_chained()` takes it from the
#'   first scheduler if you leave it out.
#' @param schedulers A list of schedulers of `optimizer`. An element may also be a function that
#'   takes the optimizer and makes a scheduler. That suits `luz::luz_callback_lr_scheduler()`, where
#'   the optimizer does not exist yet. [lr_reduce_on_plateau()] cannot be in the list.
#' @param milestones When each scheduler after the first takes over, as the number of calls to
#'   `$step()` since the very start. They must rise, and there is one fewer than there are
#'   schedulers.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' w <- torch_ones(1, requires_grad = TRUE)
#' rates <- function(scheduler) replicate(7, {
#'   rate <- scheduler$get_last_lr()
#'   scheduler$step()
#'   rate
#' })
#'
#' # Warm up for three steps, and then halve the rate at each
#' opt <- optim_sgd(w, lr = 1)
#' warm_up <- lr_linear(opt, start_factor = 0.25, total_iters = 3)
#' decay <- lr_exponential(opt, gamma = 0.5)
#' rates(lr_sequential(opt, list(warm_up, decay), milestones = 3))
#'
#' # Halve the rate every two steps, and also divide it by 10 after five
#' opt <- optim_sgd(w, lr = 1)
#' rates(lr_chained(list(lr_step(opt, 2, gamma = 0.5), lr_multi_step(opt, 5))))
#' @seealso [lr_linear()], [lr_cosine_annealing()] and [lr_step()] for the parts.
#' @concept schedulers
#' @export
lr_sequential <- lr_scheduler(
  "lr_sequential",
  inherit = CombinedScheduler,
  initialize = function(optimizer, schedulers, milestones, last_epoch = -1) {
    check_scheduler_arguments(optimizer, last_epoch, FALSE)
    check_scheduler_list(schedulers)
    self$.milestones <- checked_handovers(milestones, length(schedulers))
    combine_schedulers(self, optimizer, schedulers)
    # Each part has taken its first step by now.
    set_group_values(optimizer, "lr", self$base_lrs)
    begin_schedule(self, is_first = TRUE)
    for (step in seq_len(last_epoch + 1)) step_in_sequence(self)
  },
  step = function() invisible(in_each_call(step_in_sequence, self))
)

#' @rdname lr_sequential
#' @export
lr_chained <- lr_scheduler(
  "lr_chained",
  inherit = CombinedScheduler,
  initialize = function(schedulers, optimizer = NULL) {
    if (is_optimizer(schedulers)) {
      type_error("`schedulers` comes before `optimizer`. Name it, as in `schedulers = list(...)`.")
    }
    check_scheduler_list(schedulers)
    if (is.environment(schedulers[[1L]])) optimizer <- optimizer %||% schedulers[[1L]]$optimizer
    check_scheduler_arguments(optimizer, -1, FALSE)
    combine_schedulers(self, optimizer, schedulers)
    finish_combined_step(self, 0)
  },
  step = function() invisible(in_each_call(step_in_chain, self))
)

check_scheduler_list <- function(schedulers) {
  if (!is.list(schedulers) || length(schedulers) == 0L) {
    wrong_type(schedulers, "schedulers", "a list of one or more schedulers")
  }
}

checked_handovers <- function(milestones, count) {
  milestones <- as_milestones(milestones)
  if (length(milestones) != count - 1L) {
    value_error(
      "`milestones` has ", length(milestones), " value(s), but ", count, " scheduler(s) need ",
      count - 1L, ": the step at which each but the first takes over."
    )
  }
  if (is.unsorted(milestones)) {
    value_error(
      "`milestones` must rise, as they count from the very start, but are ", toString(milestones),
      ". Use `cumsum()` of the lengths."
    )
  }
  milestones
}

combine_schedulers <- function(combined, optimizer, schedulers) {
  combined$.schedulers <- lapply(seq_along(schedulers), function(i) {
    as_scheduler_of(optimizer, schedulers[[i]], paste0("schedulers[[", i, "]]"))
  })
  combined$optimizer <- optimizer
  combined$base_lrs <- group_values(optimizer, "initial_lr")
  note_rates_overwritten(combined)
}

as_scheduler_of <- function(optimizer, x, arg) {
  scheduler <- if (is.function(x) && !inherits(x, "nn_module")) x(optimizer) else x
  if (!inherits(scheduler, "LRScheduler")) {
    wrong_type(scheduler, arg, "a scheduler, or a function that makes one from the optimizer")
  }
  if ("metrics" %in% names(formals(scheduler$step))) {
    value_error("`", arg, "` needs a metric at each step. Leave it out, and step it by itself.")
  }
  if (!identical(scheduler$optimizer, optimizer)) {
    value_error("`", arg, "` belongs to another optimizer. Make all of them for the same one.")
  }
  scheduler
}

finish_combined_step <- function(scheduler, epoch) {
  scheduler$last_epoch <- epoch
  scheduler$.last_lr <- group_values(scheduler$optimizer, "lr")
  NULL
}

step_in_chain <- function(scheduler) {
  for (part in scheduler_parts(scheduler)) part$step()
  finish_combined_step(scheduler, scheduler$last_epoch + 1)
}

step_in_sequence <- function(scheduler) {
  epoch <- scheduler$last_epoch + 1
  part <- part_in_charge(scheduler, epoch)
  if (epoch %in% scheduler$.milestones) {
    if (inherits(part, scaling_schedulers)) set_group_values(part$optimizer, "lr", base_rates(part))
    begin_schedule(part, is_first = FALSE)
  } else {
    part$step()
  }
  finish_combined_step(scheduler, epoch)
}

# These scale the current rate, yet take over at the initial one.
scaling_schedulers <- c(
  "lr_step", "lr_multi_step", "lr_constant", "lr_linear", "lr_exponential", "lr_polynomial",
  "lr_cosine_annealing", "lr_combined"
)

part_in_charge <- function(scheduler, epoch) {
  scheduler_parts(scheduler)[[sum(scheduler$.milestones <= epoch) + 1L]]
}

# Takes step 0 again. A scheduler that takes over from another counts that as one more step.
begin_schedule <- function(scheduler, is_first) {
  if (inherits(scheduler, "lr_combined")) {
    is_sequence <- inherits(scheduler, "lr_sequential")
    parts <- if (is_sequence) list(part_in_charge(scheduler, 0)) else scheduler_parts(scheduler)
    for (part in parts) begin_schedule(part, is_first)
    return(finish_combined_step(scheduler, 0))
  }
  scheduler$last_epoch <- -1
  if (is_first) scheduler$.step_count <- 0
  scheduler$step()
}
