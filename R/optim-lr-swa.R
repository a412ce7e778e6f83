#' The schedule for stochastic weight averaging
#'
#' Moves the rate from its current value to `swa_lr` in `anneal_epochs` steps, and keeps it there.
#'
#' @inheritParams lr_step
#' @param swa_lr The final rate: one number, or one for each parameter group.
#' @param anneal_epochs The number of steps on the way to it.
#' @param anneal_strategy The shape of the way: `"cos"` or `"linear"`.
#' @inherit lr_step return
#' @seealso [nn_averaged_model()]
#' @family schedulers
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_swa(opt, swa_lr = 0.02, anneal_epochs = 4, anneal_strategy = "linear")
#' for (epoch in 1:6) {
#'   print(scheduler$get_last_lr())
#'   scheduler$step()
#' }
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
