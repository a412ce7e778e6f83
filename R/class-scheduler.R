LRScheduler <- define_class(
  "LRScheduler",
  inherit = NULL,
  public = list(
    initialize = function(optimizer, last_epoch = -1, verbose = FALSE) {
      check_scheduler_arguments(optimizer, last_epoch, verbose)
      if (last_epoch == -1) {
        rates <- lapply(optimizer$param_groups, function(x) x[["initial_lr"]] %||% x[["lr"]])
        set_group_values(optimizer, "initial_lr", rates)
      }
      self$optimizer <- optimizer
      self$base_lrs <- group_values(optimizer, "initial_lr")
      self$last_epoch <- last_epoch
      self$verbose <- verbose
      self$.step_count <- 0
      found <- group_values(optimizer, "lr")
      self$step()
      if (!identical(found, group_values(optimizer, "lr"))) note_rates_overwritten(self)
    },
    step = function() invisible(in_each_call(step_scheduler, self)),
    get_lr = function() {
      not_implemented_error("This scheduler has no `get_lr()`. Define one in `lr_scheduler()`.")
    },
    get_last_lr = function() self$.last_lr,
    state_dict = function() {
      names <- setdiff(ls(self, all.names = TRUE, sorted = TRUE), "optimizer")
      Filter(Negate(is_code), mget(names, envir = self))
    },
    load_state_dict = function(state_dict) {
      state_dict <- checked_scheduler_state(self, state_dict)
      restore_overwritten_rates(self, state_dict[[".last_lr"]])
      list2env(state_dict, envir = self)
      invisible(self)
    }
  )
)

checked_scheduler_state <- function(scheduler, state_dict) {
  if (!is.list(state_dict) || !rlang::is_named(state_dict)) {
    wrong_type(state_dict, "state_dict", "a named list from a scheduler's `$state_dict()`")
  }
  for (name in names(state_dict)) {
    if (name == "param_groups" || name == "optimizer" || is.function(scheduler[[name]])) {
      value_error("`state_dict` has `", name, "`, which is no part of a scheduler's state.")
    }
  }
  saved_rates <- state_dict[["base_lrs"]] %||% state_dict[["min_lrs"]]
  groups <- scheduler$optimizer$param_groups
  if (length(saved_rates) > length(groups)) {
    value_error(
      "`state_dict` is for ", length(saved_rates), " parameter groups but the optimizer has ",
      length(groups), ". Load it into a scheduler built like the one that saved it."
    )
  }
  # PyTorch's spelling.
  names(state_dict) <- sub(
    "^_(last_lr|step_count|schedulers|milestones)$", ".\\1", names(state_dict)
  )
  if (is.list(state_dict[[".last_lr"]])) state_dict$.last_lr <- unlist(state_dict$.last_lr)
  state_dict
}

# Making a scheduler takes its first step, which spoils the rates of an optimizer that was loaded
# just before. If they are still as that step left them, the scheduler's saved state has the right
# ones.
note_rates_overwritten <- function(scheduler) {
  home <- .subset2(scheduler, ".__enclos_env__")
  home$.overwrote_rates <- TRUE
}

restore_overwritten_rates <- function(scheduler, saved) {
  if (isTRUE(.subset2(scheduler, ".__enclos_env__")$.overwrote_rates)) {
    rates <- group_values(scheduler$optimizer, "lr")
    if (identical(rates, scheduler$.last_lr) && length(saved) == length(rates)) {
      set_group_values(scheduler$optimizer, "lr", saved)
    }
  }
}

step_scheduler <- function(scheduler) {
  rates <- advance_scheduler(scheduler)
  set_group_values(scheduler$optimizer, "lr", rates)
  scheduler$.last_lr <- rates
  if (isTRUE(scheduler$verbose)) {
    for (i in seq_along(rates)) {
      rlang::inform(sprintf("Adjusting learning rate of group %s to %.4f", i, rates[[i]]))
    }
  }
  NULL
}

is_code <- function(x) {
  is.function(x) || is.environment(x) ||
    (is.list(x) && length(x) > 0L && all(vapply(x, is.function, NA)))
}

# Moves to the next epoch and returns its rates. A failure leaves the scheduler where it was.
advance_scheduler <- function(scheduler) {
  check_scheduler_attached(scheduler)
  counters <- list(last_epoch = scheduler$last_epoch, .step_count = scheduler$.step_count)
  restore_on_exit(list2env(counters, envir = scheduler))
  scheduler$last_epoch <- scheduler$last_epoch + 1
  scheduler$.step_count <- scheduler$.step_count + 1
  value <- scheduler$get_lr()
  rates <- if (is.list(value) || is.numeric(value)) unlist(value, use.names = FALSE) else value
  count <- length(scheduler$optimizer$param_groups)
  if (!is.numeric(rates) || length(rates) != count || anyNA(rates)) {
    value_error(
      "`get_lr()` must return one number for each of the optimizer's ", count,
      " parameter group(s), not ", describe(rates), "."
    )
  }
  counters <- list()
  rates
}

check_scheduler_arguments <- function(optimizer, last_epoch, verbose) {
  if (!is_optimizer(optimizer)) {
    wrong_type(optimizer, "optimizer", "an optimizer, such as `optim_adam(model$parameters)`")
  }
  check_whole_number(last_epoch, min = -1)
  check_flag(verbose)
  group_values(optimizer, "lr")
}

# One number from each parameter group.
group_values <- function(optimizer, name) {
  groups <- optimizer$param_groups
  vapply(seq_along(groups), function(i) {
    value <- groups[[i]][[name]]
    if (is.null(value)) {
      value_error(
        "Group ", i, " of `optimizer` has no `", name, "`.",
        if (name != "lr") {
          " Create the scheduler after adding all groups, with `last_epoch = -1` unless resuming."
        }
      )
    }
    if (is_torch_tensor(value)) value <- as_array(value)
    check_number(value, arg = paste0("optimizer$param_groups[[", i, "]]$", name))
  }, 0)
}

set_group_values <- function(optimizer, name, values) {
  groups <- optimizer$param_groups
  for (i in seq_along(groups)) groups[[i]][[name]] <- values[[i]]
  optimizer$param_groups <- groups
}

# `x` as a list with an element for each group, each passed through `check`.
per_group <- function(x, optimizer, check, ..., arg = deparse(substitute(x))) {
  values <- if (is.list(x) || is.numeric(x)) as.list(x) else list(x)
  count <- length(optimizer$param_groups)
  if (!length(values) %in% c(1L, count)) {
    value_error(
      "`", arg, "` has ", length(values), " values. Give one, or one for each of the optimizer's ",
      count, " parameter group(s)."
    )
  }
  for (value in values) check(value, ..., arg = arg)
  rep_len(unname(values), count)
}

#' Define a scheduler, and what every scheduler can do
#'
#' @description
#' A scheduler changes an optimizer's learning rate as training goes on. Each call of its `$step()`
#' sets the `lr` of each of the optimizer's parameter groups. Call it after the optimizer's own
#' step, usually once at the end of each epoch.
#'
#' `lr_scheduler()` defines a new kind of scheduler. It returns a generator, a function like
#' [lr_step()]. Write a method `get_lr` that returns one rate for each group.
#'
#' If the scheduler has settings, also write an `initialize` method that keeps them in `self`. End
#' it with `super$initialize(optimizer, last_epoch, verbose)`. That call sets the first rates, so
#' it already runs your `get_lr`.
#'
#' @section Members of every scheduler:
#' * `optimizer` is the optimizer whose rates are set.
#' * `base_lrs` holds the rate that each group had at the start. [lr_reduce_on_plateau()] has none.
#' * `last_epoch` is the number of steps so far. It counts from 0: it is 0 in a new scheduler.
#' * `step()` adds 1 to `last_epoch`, and sets the rates for it.
#' * `get_last_lr()` returns the rates that were set last, as a numeric vector with one for each
#'   group.
#' * `state_dict()` returns the fields as a named list, for saving. It leaves out the optimizer,
#'   functions and environments.
#' * `load_state_dict(state_dict)` takes the fields over from such a list.
#'
#' To resume training, create the optimizer and the scheduler as you did at first. Then load the
#' saved state of each.
#'
#' @param classname A class name for the scheduler, or `NULL`.
#' @param inherit The generator of a scheduler to extend, such as `lr_step`. By default, the new
#'   one has only the members that every scheduler has.
#' @inheritParams optimizer
#' @return A function that has the arguments of `initialize`, and makes a scheduler. If you write no
#'   `initialize`, they are `optimizer`, `last_epoch = -1` and `verbose = FALSE`.
#' @examplesIf torch_is_installed()
#' lr_inverse <- lr_scheduler(
#'   "lr_inverse",
#'   initialize = function(optimizer, decay = 1, last_epoch = -1) {
#'     self$decay <- decay
#'     super$initialize(optimizer, last_epoch)
#'   },
#'   get_lr = function() self$base_lrs / (1 + self$decay * self$last_epoch)
#' )
#'
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.6)
#' scheduler <- lr_inverse(opt)
#' for (epoch in 1:4) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
#' @seealso [lr_lambda()], which is enough when the rate is a function of the step alone.
#' @concept schedulers
#' @export
lr_scheduler <- function(classname = NULL, inherit = LRScheduler, ...,
                         parent_env = parent.frame()) {
  parent <- parent_class(inherit, "scheduler")
  class <- define_class(classname, parent, rlang::list2(...), parent_env = parent_env)
  structure(
    class_constructor(class),
    class = c(classname, "lr_scheduler", "lr_scheduler_generator"), scheduler = class
  )
}

#' @export
print.lr_scheduler_generator <- function(x, ...) print_constructor(x, "scheduler", "scheduler")
