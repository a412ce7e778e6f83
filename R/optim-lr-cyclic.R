#' Schedules that repeat
#'
#' * `lr_cyclic()` takes the rate in straight lines from `base_lr` up to `max_lr` and down again,
#'   while momentum moves the opposite way. Call its `step()` after every batch.
#' * `lr_cosine_annealing_warm_restarts()` lowers the rate to `eta_min` along half a cosine wave,
#'   and then begins again at the initial rate. Its `step(epoch = NULL)` may be told where to go,
#'   counting from 0. A fraction such as `epoch - 1 + batch / batches` moves it within an epoch.
#'
#' @inheritParams lr_step
#' @inheritParams lr_one_cycle
#' @param base_lr,max_lr The lowest and the highest rate: one number, or one for each group.
#' @param step_size_up,step_size_down The number of steps on the way up, and down. `NULL` makes
#'   them the same.
#' @param mode How the peaks shrink: not at all (`"triangular"`), by half in each cycle
#'   (`"triangular2"`), or by `gamma` in each step (`"exp_range"`).
#' @param gamma The factor of `"exp_range"`.
#' @param scale_fn A function that gives the share of the full height, in place of `mode`.
#' @param scale_mode What `scale_fn` gets: the `"cycle"`, from 1, or the `"iterations"` so far.
#' @param T_0 The number of steps until the first restart.
#' @param T_mult The whole number by which each restart multiplies the time to the next.
#' @inherit lr_step return
#' @family schedulers
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_cyclic(opt, base_lr = 0.1, max_lr = 0.5, step_size_up = 2)
#' for (batch in 1:6) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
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

#' @rdname lr_cyclic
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
