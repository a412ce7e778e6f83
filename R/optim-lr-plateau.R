#' Reduce the learning rate when progress stops
#'
#' @description
#' `lr_reduce_on_plateau()` watches a metric, such as the validation loss, and lowers the learning
#' rate when that stops improving. After each epoch, call `scheduler$step(metrics)` with the metric,
#' as a number or a tensor with one element.
#'
#' The scheduler counts the steps in a row that fail to beat the best value so far. When there are
#' more than `patience` of them, it multiplies the rate by `factor` and starts to count again. `NA`
#' and `NaN` count as no improvement.
#'
#' @inheritParams lr_step
#' @param mode `"min"` if lower values are better, as for a loss. `"max"` if higher ones are, as for
#'   an accuracy.
#' @param factor The factor by which each reduction multiplies the rate. It must be less than 1.
#' @param patience The number of steps without improvement that are allowed. With 2, the third
#'   reduces the rate.
#' @param threshold The margin by which a value must beat the best so far to count as better.
#' @param threshold_mode `"rel"` if `threshold` is a share of the best value's size, or `"abs"` if
#'   it is an amount in the units of the metric.
#' @param cooldown The number of steps to wait after a reduction, before counting again.
#' @param min_lr The lowest rate: one number, or one for each parameter group.
#' @param eps A reduction that would change the rate by no more than this is skipped.
#' @param verbose If `TRUE`, each reduction is reported in a message.
#' @return A scheduler. Its `$get_last_lr()` returns the rates, one number for each parameter group,
#'   and its field `best` holds the best metric so far. [lr_scheduler()] lists its other members.
#' @examplesIf torch_is_installed()
#' opt <- optim_sgd(torch_ones(1, requires_grad = TRUE), lr = 0.1)
#' scheduler <- lr_reduce_on_plateau(opt, factor = 0.5, patience = 1)
#'
#' # The loss fails to improve twice in a row, so the rate is halved
#' for (loss in c(3, 2, 2, 2, 1)) {
#'   scheduler$step(loss)
#'   cat("loss", loss, "and rate", scheduler$get_last_lr(), "\n")
#' }
#' @seealso [lr_step()] for reductions at fixed times.
#' @concept schedulers
#' @export
lr_reduce_on_plateau <- lr_scheduler(
  "lr_reduce_on_plateau",
  initialize = function(optimizer, mode = "min", factor = 0.1, patience = 10, threshold = 1e-4,
                        threshold_mode = "rel", cooldown = 0, min_lr = 0, eps = 1e-8,
                        verbose = FALSE) {
    check_scheduler_arguments(optimizer, -1, verbose)
    if (check_number(factor, min = 0) >= 1) wrong_value(factor, "factor", "less than 1")
    self$optimizer <- optimizer
    self$mode <- check_choice(mode, c("min", "max"))
    self$factor <- factor
    self$patience <- check_number(patience, min = 0)
    self$threshold <- check_finite_number(threshold)
    self$threshold_mode <- check_choice(threshold_mode, c("rel", "abs"))
    self$cooldown <- check_number(cooldown, min = 0)
    self$min_lrs <- group_numbers(min_lr, optimizer)
    self$eps <- check_finite_number(eps, min = 0)
    self$verbose <- verbose
    self$best <- if (self$mode == "min") Inf else -Inf
    self$num_bad_epochs <- 0
    self$cooldown_counter <- 0
    self$last_epoch <- 0
    self$.last_lr <- group_values(optimizer, "lr")
  },
  step = function(metrics) {
    if (missing(metrics)) {
      value_error("`metrics` is missing. Pass the value to watch, as in `scheduler$step(loss)`.")
    }
    value <- as_metric(metrics)
    check_scheduler_attached(self)
    floors <- lowest_rates(self)
    self$last_epoch <- self$last_epoch + 1
    if (improves(self, value)) {
      self$best <- value
      self$num_bad_epochs <- 0
    } else {
      self$num_bad_epochs <- self$num_bad_epochs + 1
    }
    if (self$cooldown_counter > 0) {
      self$cooldown_counter <- self$cooldown_counter - 1
      self$num_bad_epochs <- 0
    }
    if (self$num_bad_epochs > self$patience) {
      reduce_rates(self, floors)
      self$cooldown_counter <- self$cooldown
      self$num_bad_epochs <- 0
    }
    self$.last_lr <- group_values(self$optimizer, "lr")
    invisible(NULL)
  }
)

as_metric <- function(metrics) {
  if (is_torch_tensor(metrics) && metrics$numel() == 1) metrics <- metrics$item()
  if (!identical(metrics, NA) && (!is.numeric(metrics) || length(metrics) != 1L)) {
    wrong_type(metrics, "metrics", "a single number or a tensor with one element")
  }
  as.numeric(metrics)
}

improves <- function(scheduler, value) {
  sign <- if (scheduler$mode == "min") -1 else 1
  margin <- sign * scheduler$threshold
  best <- scheduler$best
  is_share <- scheduler$threshold_mode == "rel" && is.finite(best)
  bar <- if (is_share) best * (1 + if (best < 0) -margin else margin) else best + margin
  isTRUE(sign * value > sign * bar)
}

# A floor that all groups share also holds for groups added later.
lowest_rates <- function(scheduler) {
  floors <- unlist(scheduler$min_lrs)
  if (all(floors == floors[[1L]])) {
    return(floors[[1L]])
  }
  check_group_count(scheduler, length(floors))
  floors
}

reduce_rates <- function(scheduler, floors) {
  rates <- group_values(scheduler$optimizer, "lr")
  reduced <- pmax(rates * scheduler$factor, floors)
  changed <- which(rates - reduced > scheduler$eps)
  rates[changed] <- reduced[changed]
  set_group_values(scheduler$optimizer, "lr", rates)
  if (scheduler$verbose) {
    for (i in changed) {
      rlang::inform(sprintf(
        "Epoch %s: reducing learning rate of group %s to %.4e", scheduler$last_epoch, i, rates[[i]]
      ))
    }
  }
}
