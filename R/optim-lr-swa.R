#' The schedule for stochastic weight averaging
#'
#' @description
#' `lr_swa()` moves the learning rate from its current value `lr` to `swa_lr`, and then keeps it
#' there. Use it for the last part of training, while [nn_averaged_model()] averages the weights.
#'
#' After `t` calls to `$step()`, let `done` be `min(t / anneal_epochs, 1)`. The rate is then
#' `lr + (swa_lr - lr) * done` on a straight line. On a cosine, `(1 - cos(pi * done)) / 2` takes the
#' place of `done`.
#'
#' @inheritParams lr_step
#' @param swa_lr The final rate: one number, or one for each parameter group.
#' @param anneal_epochs The number of steps that it takes to reach `swa_lr`.
#' @param anneal_strategy The shape of the change: `"cos"` for half a cosine wave, or `"linear"` for
#'   a straight line.
#' @inherit lr_step return
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_swa(opt, swa_lr = 0.02, anneal_epochs = 4, anneal_strategy = "linear")
#' for (epoch in 1:6) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
#' @seealso [nn_averaged_model()], and [lr_sequential()] to run another schedule first.
#' @concept schedulers
#' @export
lr_swa <- lr_scheduler(
  "lr_swa",
  initialize = function(optimizer, swa_lr, anneal_epochs = 10, anneal_strategy = "cos",
                        last_epoch = -1, verbose = FALSE) {
    check_scheduler_arguments(optimizer, last_epoch, verbose)
    self$anneal_epochs <- check_whole_number(anneal_epochs, min = 0)
    self$anneal_strategy <- check_choice(anneal_strategy, c("cos", "linear"))
    set_group_values(optimizer, "swa_lr", group_numbers(swa_lr, optimizer))
    # Not `last_epoch` alone, which lr_sequential() sets back as this scheduler takes over.
    self$.steps_before <- last_epoch + 1
    super$initialize(optimizer, last_epoch, verbose)
  },
  get_lr = function() {
    steps <- self$.steps_before + self$.step_count - 1
    target <- group_values(self$optimizer, "swa_lr")
    if (steps >= self$anneal_epochs) {
      return(target)
    }
    left <- function(steps) {
      done <- max(steps, 0) / self$anneal_epochs
      if (self$anneal_strategy == "cos") (1 + cospi(done)) / 2 else 1 - done
    }
    rates <- group_values(self$optimizer, "lr")
    rates + (target - rates) * (1 - left(steps) / left(steps - 1))
  }
)
