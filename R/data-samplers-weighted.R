#' Draw items with given weights
#'
#' `torch_weighted_random_sampler()` makes a [dataloader()] draw some items more often than others.
#' Each pass draws `num_samples` items. An item's chance is in proportion to its weight, as with
#' `prob` in [base::sample()]. Use it to show a model a rare class as often as a common one.
#'
#' The draws do not depend on the loader's number of workers.
#'
#' @param weights A vector or a tensor with a weight for each item of the dataset, and not for each
#'   class. The weights must not be negative, and need not add up to 1. An item of weight 0 is never
#'   drawn.
#' @param num_samples The number of items in a pass.
#' @param replacement If `TRUE`, an item may be drawn more than once in a pass. If `FALSE`, at least
#'   `num_samples` weights must be above 0.
#' @inheritParams torch_random_sampler
#' @return A sampler, to give to a loader as `sampler`. It gives integer positions, from 1. You may
#'   assign its field `weights` between passes.
#' @examplesIf torch_is_installed()
#' y <- rep(1:2, c(90, 10))
#'
#' # Each item weighs one over the size of its class
#' balanced <- torch_weighted_random_sampler(1 / tabulate(y)[y])
#' ds <- tensor_dataset(y = torch_tensor(y))
#' loader <- dataloader(ds, batch_size = 100, sampler = balanced)
#' coro::loop(for (batch in loader) print(table(as_array(batch$y))))
#' @seealso [torch_random_sampler()] for equal weights.
#' @concept data
#' @export
torch_weighted_random_sampler <- sampler(
  "utils_sampler_weighted_random",
  initialize = function(weights, num_samples = length(weights), replacement = TRUE,
                        generator = NULL) {
    self$weights <- checked_weights(weights)
    self$num_samples <- check_sample_count(num_samples)
    self$replacement <- check_flag(replacement)
    self$generator <- check_generator(generator)
    if (!replacement) check_enough_weights(self$weights, num_samples)
  },
  .iter = function() {
    draw <- if (self$replacement) draw_with_replacement else draw_without_replacement
    weights <- checked_weights(self$weights)
    if (!self$replacement) check_enough_weights(weights, self$num_samples)
    # On the CPU, and scaled so that their sum cannot overflow.
    weights <- torch_tensor(weights / max(weights), dtype = "float64", device = "cpu")
    order_iterator(as.integer(draw(weights, self$num_samples, self$generator)) + 1L)
  },
  .length = function() .subset2(self, "num_samples")
)

checked_weights <- function(weights) {
  if (is_torch_tensor(weights)) weights <- as_array(weights$detach()$cpu())
  if (!is.numeric(weights) || sum(dim(weights) > 1L) > 1L) {
    wrong_type(weights, "weights", "a numeric vector with a weight for each item")
  }
  weights <- as.numeric(weights)
  if (anyNA(weights) || min(weights, 0) < 0 || max(weights, 0) == Inf) {
    first <- which(!is.finite(weights) | weights < 0)[[1L]]
    value_error(
      "`weights` must be finite and not negative, but element ", first, " is ", weights[[first]],
      ". Give the weight 0 to leave an item out."
    )
  }
  if (max(weights, 0) == 0) value_error("`weights` must have at least one value above 0.")
  weights
}

check_enough_weights <- function(weights, num_samples) {
  if (num_samples > sum(weights > 0)) {
    value_error(
      "`num_samples` is ", num_samples, ", but only ", sum(weights > 0), " of `weights` are above ",
      "0. Draw fewer, or use `replacement = TRUE`."
    )
  }
}

# These two draw what libtorch's multinomial() does, which takes no more than 2^24 weights.
draw_with_replacement <- function(weights, count, generator) {
  ends <- aten("cumsum", weights, 0L)
  points <- aten("uniform_", aten("new_empty", weights, count), generator = generator)
  aten("searchsorted.Tensor", ends / aten("max", ends), points, right = TRUE)
}

draw_without_replacement <- function(weights, count, generator) {
  waits <- aten("exponential_", aten("empty_like", weights), generator = generator)
  aten("topk", weights / waits, count)[[2L]]
}

# Weights by class would otherwise draw from the first few items alone.
check_weight_count <- function(sampler, dataset) {
  if (inherits(sampler, "utils_sampler_batch")) sampler <- sampler$sampler
  if (!inherits(sampler, "utils_sampler_weighted_random")) {
    return(invisible())
  }
  if (length(sampler$weights) != length(dataset)) {
    value_error(
      "The sampler has ", length(sampler$weights), " `weights`, but the dataset has ",
      length(dataset), " items. Give one for each item, as in `class_weights[classes]`."
    )
  }
}
