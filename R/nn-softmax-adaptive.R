#' Adaptive softmax for very many classes
#'
#' @description
#' `nn_adaptive_log_softmax_with_loss()` makes a module that is both the last layer of a classifier
#' and its loss. It is for very many classes of which most are rare, such as the words of a
#' language. It does less work than [nn_linear()] followed by [nn_cross_entropy_loss()].
#'
#' **Number the classes by frequency**, with 1 for the most frequent. `cutoffs` then splits them
#'   into a *head* of frequent classes and some *clusters* of rarer ones. The head gives a score to
#'   each of its own classes, and one to each cluster as a whole. Each cluster has two small layers
#'   that score the classes within it. For the loss, they run only on the rows whose target is in
#'   that cluster.
#'
#' @section Calling the module:
#' `module(input, target)` takes a floating-point `input` of shape (N, `in_features`), and an int64
#' `target` of shape (N) with classes counted from 1. For one observation, give a vector and a
#' target with no dimensions. It returns a named list:
#'
#' * `output`: the log-probability of each target, in the shape of `target`.
#' * `loss`: minus the mean of `output`, a single number. Call `$backward()` on this.
#'
#' Two methods need no target:
#'
#' * `$log_prob(input)` gives the log-probability of every class, in shape (N, `n_classes`).
#' * `$predict(input)` gives the likeliest class of each row, counted from 1, as int64.
#'
#' @section Parameters:
#' They belong to linear layers, and start as [nn_linear()] starts them. `$head` is one layer.
#' `$tail` is a list with two layers for each cluster, which have no bias.
#'
#' @param in_features The number of columns of the input.
#' @param n_classes The number of classes.
#' @param cutoffs Increasing whole numbers below `n_classes`, each of which is the last class of a
#'   group. With 100 classes, `c(5, 20)` puts 1 to 5 in the head, 6 to 20 in the first cluster and
#'   21 to 100 in the second.
#' @param div_value How fast the clusters get narrower. Cluster `i` has
#'   `in_features %/% div_value^i` hidden units. Keep that at 1 or more, or the cluster cannot tell
#'   its classes apart.
#' @param head_bias Whether the head's layer has a bias.
#' @return A module.
#' @examplesIf torch_is_installed()
#' layer <- nn_adaptive_log_softmax_with_loss(16, n_classes = 100, cutoffs = c(5, 20))
#' features <- torch_randn(3, 16)
#'
#' result <- layer(features, torch_tensor(c(1L, 12L, 100L)))
#' result$output
#' result$loss
#'
#' layer$log_prob(features)$shape
#' layer$predict(features)
#' @seealso [nn_cross_entropy_loss()] for a moderate number of classes.
#' @concept losses
#' @export
nn_adaptive_log_softmax_with_loss <- nn_module(
  "nn_adaptive_log_softmax_with_loss",
  initialize = function(in_features, n_classes, cutoffs, div_value = 4, head_bias = FALSE) {
    self$in_features <- check_whole_number(in_features, min = 1)
    self$n_classes <- check_whole_number(n_classes, min = 2)
    self$cutoffs <- check_cutoffs(unlist(cutoffs), n_classes)
    self$div_value <- check_positive_number(div_value)
    self$head_bias <- check_flag(head_bias)
    sizes <- diff(c(self$cutoffs, n_classes))
    self$head <- nn_linear(in_features, self$cutoffs[[1L]] + length(sizes), bias = head_bias)
    self$tail <- nn_module_list(lapply(seq_along(sizes), function(cluster) {
      hidden <- in_features %/% div_value^cluster
      nn_sequential(
        nn_linear(in_features, hidden, bias = FALSE),
        nn_linear(hidden, sizes[[cluster]], bias = FALSE)
      )
    }))
  },
  reset_parameters = function() {
    self$head$reset_parameters()
    for (cluster in self$tail$children) {
      for (layer in cluster$children) layer$reset_parameters()
    }
  },
  forward = function(input, target) {
    check_adaptive_target(input, target, self$n_classes)
    output <- adaptive_target_log_prob(self, aten("atleast_2d", input), aten("atleast_1d", target))
    list(output = aten("reshape_as", output, target), loss = aten("neg", aten("mean", output)))
  },
  log_prob = function(input) {
    shortlist <- self$cutoffs[[1L]]
    head <- nnf_log_softmax(self$head(input), -1L)
    clusters <- lapply(seq_along(self$cutoffs), function(cluster) {
      within <- nnf_log_softmax(self$tail[[cluster]](input), -1L)
      aten("add", within, aten("narrow", head, -1L, shortlist + cluster - 1L, 1L))
    })
    aten("cat", c(list(aten("narrow", head, -1L, 0L, shortlist)), clusters), -1L)
  },
  predict = function(input) {
    best <- aten("argmax", self$head(input), -1L)
    # No class is likelier than its cluster, so a winner from the head is final.
    if (tracer$is_on || aten("any", aten("ge", all_samples(best), self$cutoffs[[1L]]))$item()) {
      best <- aten("argmax", self$log_prob(input), -1L)
    }
    to_1_based(best)
  }
)

adaptive_target_log_prob <- function(self, input, target) {
  cutoffs <- self$cutoffs
  ends <- c(cutoffs[-1L], self$n_classes)
  head <- self$head(input)
  column <- aten("sub", target, 1L)
  within <- aten("new_zeros", head, target$shape)
  for (cluster in seq_along(cutoffs)) {
    before <- as.integer(cutoffs[[cluster]])
    member <- aten("logical_and", aten("gt", target, before), aten("le", target, ends[[cluster]]))
    rows <- aten("flatten", aten("nonzero", member))
    if (!tracer$is_on && rows$numel() == 0) next
    scores <- self$tail[[cluster]](aten("index_select", input, 0L, rows))
    position <- aten("sub", aten("index_select", target, 0L, rows), before + 1L)
    within <- aten("index_copy", within, 0L, rows, log_prob_at(scores, position)$to(within$dtype))
    column <- aten("masked_fill", column, member, as.integer(cutoffs[[1L]]) + cluster - 1L)
  }
  aten("add", log_prob_at(head, column), within)
}

# For each row of `scores`, the log-probability of its 0-based `column`.
log_prob_at <- function(scores, column) {
  aten("flatten", aten("gather", nnf_log_softmax(scores, 2L), 1L, aten("unsqueeze", column, 1L)))
}

check_cutoffs <- function(cutoffs, n_classes) {
  whole <- length(cutoffs) > 0L && rlang::is_integerish(cutoffs, finite = TRUE)
  if (!whole || any(diff(c(0, cutoffs, n_classes)) <= 0)) {
    value_error("`cutoffs` must be increasing whole numbers from 1 to ", n_classes - 1, ".")
  }
  invisible(cutoffs)
}

check_adaptive_target <- function(input, target, n_classes) {
  shape <- check_tensor(input)$shape
  if (!length(shape) %in% 1:2 || !identical(check_tensor(target)$shape, shape[-length(shape)])) {
    value_error(shape_mismatch_text(input, target), ". Give one class for each row of `input`.")
  }
  check_class_numbers(target, n_classes, dtypes = "int64")
}
