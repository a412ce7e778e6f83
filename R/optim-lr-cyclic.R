#' Move the learning rate up and down in cycles
#'
#' @description
#' `lr_cyclic()` raises the learning rate in a straight line from `base_lr` to `max_lr`, lowers it
#' again, and repeats. The rate that the optimizer was made with is not used. Call the scheduler's
#' `$step()` after every batch.
#'
#' The rate is `base_lr + (max_lr - base_lr) * height * share`. In each cycle, `height` goes from 0
#' to 1 and back. `share` lets the peaks shrink, and `mode` or `scale_fn` decides it.
#'
#' By default the optimizer's momentum moves the opposite way, so it is lowest when the rate is
#' highest.
#'
#' @inheritParams lr_step
#' @inheritParams lr_one_cycle
#' @param base_lr,max_lr The lowest and the highest rate. Each is one number, or one for each
#'   parameter group.
#' @param step_size_up,step_size_down The number of steps on the way up, and on the way down. With
#'   `step_size_down = NULL`, the two are the same.
#' @param mode How the peaks shrink. With `"triangular"` they do not. With `"triangular2"` each is
#'   half as high as the one before. With `"exp_range"`, `share` is `gamma^t` after `t` steps.
#' @param gamma The factor for `mode = "exp_range"`.
#' @param scale_fn A function of one number that returns `share`. If you give one, `mode` is
#'   ignored.
#' @param scale_mode What `scale_fn` is called with. `"cycle"` gives it the number of the cycle,
#'   counted from 1. `"iterations"` gives it the number of steps so far, counted from 0.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_cyclic(opt, 0.1, 0.5, step_size_up = 2, mode = "triangular2")
#' for (batch in 1:9) {
#'   group <- opt$param_groups[[1]]
#'   cat("rate", group$lr, "and momentum", group$momentum, "\n")
#'   scheduler$step()
#' }
#' @seealso [lr_one_cycle()] for a single cycle, and [lr_cosine_annealing_warm_restarts()].
#' @concept schedulers
#' @export
lr_cyclic <- lr_scheduler(
  "lr_cyclic",
  initialize = function(optimizer, base_lr, max_lr, step_size_up = 2000, step_size_down = NULL,
                        mode = "triangular", gamma = 1, scale_fn = NULL, scale_mode = "cycle",
                        cycle_momentum = TRUE, base_momentum = 0.8, max_momentum = 0.9,
                        last_epoch = -1, verbose = FALSE) {
    check_scheduler_arguments(optimizer, last_epoch, verbose)
    self$min_lrs <- group_numbers(base_lr, optimizer)
    self$max_lrs <- group_numbers(max_lr, optimizer)
    check_finite_number(check_positive_number(step_size_up), arg = "step_size_up")
    step_size_down <- step_size_down %||% step_size_up
    self$total_size <- step_size_up + as.numeric(check_finite_number(step_size_down, min = 0))
    self$step_ratio <- step_size_up / self$total_size
    self$mode <- check_choice(mode, c("triangular", "triangular2", "exp_range"))
    self$gamma <- check_finite_number(gamma, min = 0)
    self$scale_mode <- check_choice(scale_mode, c("cycle", "iterations"))
    if (!is.null(scale_fn)) self$scale_fn <- check_function(scale_fn)
    self$cycle_momentum <- check_flag(cycle_momentum)
    if (cycle_momentum) {
      check_has_momentum(optimizer)
      self$base_momentums <- group_numbers(base_momentum, optimizer)
      self$max_momentums <- group_numbers(max_momentum, optimizer)
    }
    if (last_epoch == -1) {
      for (i in seq_along(self$min_lrs)) {
        group <- optimizer$param_groups[[i]]
        optimizer$param_groups[[i]]$initial_lr <- group[["initial_lr"]] %||% self$min_lrs[[i]]
      }
    }
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() along_triangle(self, self$min_lrs, self$max_lrs),
  step = function() invisible(in_each_call(step_cyclic, self))
)

step_cyclic <- function(scheduler) {
  step_scheduler(scheduler)
  if (scheduler$cycle_momentum) {
    momenta <- along_triangle(scheduler, scheduler$max_momentums, scheduler$base_momentums)
    set_momenta(scheduler$optimizer, momenta)
  }
  NULL
}

# Each group's current value on the way from `foot` to `peak` and back.
along_triangle <- function(scheduler, foot, peak) {
  check_group_count(scheduler, length(foot))
  cycles <- scheduler$last_epoch / scheduler$total_size
  done <- cycles - floor(cycles)
  turn <- scheduler$step_ratio
  height <- if (done <= turn) done / turn else (1 - done) / (1 - turn)
  unlist(foot) + (unlist(peak) - unlist(foot)) * height * peak_share(scheduler, floor(cycles) + 1)
}

peak_share <- function(scheduler, cycle) {
  if (is.function(scheduler$scale_fn)) {
    x <- if (scheduler$scale_mode == "cycle") cycle else scheduler$last_epoch
    return(check_finite_number(scheduler$scale_fn(x), arg = paste0("scale_fn(", x, ")")))
  }
  switch(scheduler$mode,
    triangular = 1,
    triangular2 = 0.5^(cycle - 1),
    exp_range = scheduler$gamma^scheduler$last_epoch
  )
}

#' @rdname lr_cosine_annealing
#' @export
lr_cosine_annealing_warm_restarts <- lr_scheduler(
  "lr_cosine_annealing_warm_restarts",
  initialize = function(optimizer, T_0, T_mult = 1, eta_min = 0, last_epoch = -1, verbose = FALSE) {
    self$T_0 <- as.numeric(check_whole_number(T_0, min = 1))
    self$T_mult <- check_whole_number(T_mult, min = 1)
    self$eta_min <- check_finite_number(eta_min, min = 0)
    # The part of an epoch that `step(epoch)` went beyond `last_epoch`.
    self$fraction <- 0
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    done <- share_of_period(self$last_epoch + self$fraction, self$T_0, self$T_mult)
    self$eta_min + (base_rates(self) - self$eta_min) * (1 + cospi(done)) / 2
  },
  step = function(epoch = NULL) {
    if (!is.null(epoch)) check_finite_number(epoch, min = 0)
    invisible(in_each_call(step_to_epoch, self, epoch))
  }
)

step_to_epoch <- function(scheduler, epoch) {
  if (!is.null(epoch)) {
    scheduler$last_epoch <- floor(epoch) - 1
    scheduler$fraction <- epoch - floor(epoch)
  }
  step_scheduler(scheduler)
}

# By subtraction, since a logarithm can round to the wrong side of a restart.
share_of_period <- function(epoch, period, growth) {
  while (growth > 1 && epoch >= period) {
    epoch <- epoch - period
    period <- period * growth
  }
  epoch %% period / period
}
