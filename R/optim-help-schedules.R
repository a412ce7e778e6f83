#' Lower the learning rate by a fixed factor
#'
#' @description
#' These schedulers multiply an optimizer's learning rate by `gamma` from time to time. Call the
#' scheduler's `$step()` after the optimizer's, usually once at the end of each epoch, which is one
#' pass over the data.
#'
#' Let `lr` be the initial rate, and `t` the number of calls to `$step()` so far. So `t` is 0 during
#' the first epoch.
#'
#' * `lr_step()` lowers the rate every `step_size` steps, to `lr * gamma^(t %/% step_size)`.
#' * `lr_multi_step()` lowers it at the steps that you list, to `lr * gamma^sum(milestones <= t)`.
#' * `lr_exponential()` lowers it at every step, to `lr * gamma^t`.
#'
#' Each step starts from the rate that the optimizer has at that moment. So a change that you or
#' another scheduler made is kept.
#'
#' @param optimizer The optimizer whose learning rates are set, such as one from [optim_adam()].
#' @param step_size The number of steps between reductions.
#' @param milestones The values of `t` at which the rate is reduced. With 10, the first ten epochs
#'   have the old rate. A value that is given twice counts twice.
#' @param gamma The factor by which each reduction multiplies the rate.
#' @param last_epoch Leave it at -1 to start from the beginning. To resume, load the optimizer's
#'   state and give the number of steps that the earlier scheduler had taken. The new one at once
#'   takes the next step. Loading the scheduler's state is simpler: see [lr_scheduler()].
#' @param verbose If `TRUE`, each new rate is reported in a message.
#' @return A scheduler, which has already set the optimizer's rates for the start. Its `$step()`
#'   sets the next ones, and `$get_last_lr()` returns them, one number for each
#'   [parameter group][optim_sgd]. Unless you made groups, that is a single number. [lr_scheduler()]
#'   lists all of its members.
#' @examplesIf torch_is_installed()
#' w <- torch_tensor(5, requires_grad = TRUE)
#' opt <- optim_sgd(w, lr = 0.4)
#' scheduler <- lr_step(opt, step_size = 2, gamma = 0.5)
#' for (epoch in 1:5) {
#'   cat("Epoch", epoch, "has the rate", scheduler$get_last_lr(), "\n")
#'   opt$zero_grad()
#'   ((w - 2)^2)$backward()
#'   opt$step()
#'   scheduler$step()
#' }
#'
#' # The rates of the first six epochs
#' rates <- function(scheduler) replicate(6, {
#'   rate <- scheduler$get_last_lr()
#'   scheduler$step()
#'   rate
#' })
#' rates(lr_multi_step(optim_sgd(w, lr = 1), milestones = c(1, 4)))
#' rates(lr_exponential(optim_sgd(w, lr = 1), gamma = 0.5))
#' @seealso [lr_cosine_annealing()] for a smooth decay, [lr_reduce_on_plateau()] to follow a
#'   metric, and [lr_sequential()] to combine schedules.
#' @concept schedulers
#' @name lr_step
NULL

#' Lower the learning rate along a cosine
#'
#' @description
#' These schedulers lower the learning rate smoothly from its initial value `lr` to `eta_min`. It
#' falls slowly at first, quickly in the middle, and slowly again at the end. After `t` calls to
#' `$step()`, it is `eta_min + (lr - eta_min) * (1 + cos(pi * t / T_max)) / 2`.
#'
#' * `lr_cosine_annealing()` follows that formula throughout. The rate rises again after `T_max`
#'   steps, so `T_max` is usually the length of the training. Each step starts from the optimizer's
#'   current rate, so the scheduler can be combined with others.
#' * `lr_cosine_annealing_warm_restarts()` follows it with `T_0` in place of `T_max`. Just as the
#'   rate would reach `eta_min`, it jumps back to `lr` and begins again.
#'
#' @details
#' The scheduler with restarts can also be told where to go, with `$step(epoch)`. There `epoch`
#' counts from 0, and may be a fraction. To change the rate after every batch, in a loop whose
#' `epoch` and `batch` count from 1, call `scheduler$step(epoch - 1 + batch / batches)`.
#'
#' @inheritParams lr_step
#' @param T_max The number of steps from the highest rate to the lowest.
#' @param eta_min The lowest rate.
#' @param T_0 The number of steps until the first restart.
#' @param T_mult A whole number. Each period is this many times as long as the one before.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' w <- torch_ones(1, requires_grad = TRUE)
#' rates <- function(scheduler, n) replicate(n, {
#'   rate <- scheduler$get_last_lr()
#'   scheduler$step()
#'   round(rate, 2)
#' })
#' rates(lr_cosine_annealing(optim_sgd(w, lr = 1), T_max = 6), 7)
#'
#' # A period of 2 steps, and then one of 4
#' rates(lr_cosine_annealing_warm_restarts(optim_sgd(w, lr = 1), T_0 = 2, T_mult = 2), 7)
#' @seealso [lr_sequential()] to put a warm-up first, and [lr_one_cycle()].
#' @concept schedulers
#' @name lr_cosine_annealing
NULL
