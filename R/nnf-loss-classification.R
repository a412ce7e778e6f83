#' @rdname nn_cross_entropy_loss
#' @export
nnf_cross_entropy <- function(input, target, weight = NULL, ignore_index = -100,
                              reduction = c("mean", "sum", "none"), label_smoothing = 0) {
  likelihood_loss(
    "cross_entropy_loss", input, target, weight, ignore_index, reduction, label_smoothing
  )
}

#' @rdname nn_nll_loss
#' @export
nnf_nll_loss <- function(input, target, weight = NULL, ignore_index = -100, reduction = "mean") {
  likelihood_loss("nll_loss_nd", input, target, weight, ignore_index, reduction)
}

#' @rdname nn_multi_margin_loss
#' @export
nnf_multi_margin_loss <- function(input, target, p = 1, margin = 1, weight = NULL,
                                  reduction = "mean") {
  check_multi_margin(p, weight)
  input <- as_operand(input, target)
  if (!is_torch_tensor(target)) target <- as_integer_tensor(target, "target", input$device)
  code <- reduction_code(reduction)
  with_value_check(
    aten("multi_margin_loss", input, from_1_based(target, "target"), p, margin, weight, code),
    check_class_target(input, target)
  )
}

#' @rdname nn_multilabel_margin_loss
#' @export
nnf_multilabel_margin_loss <- function(input, target, reduction = "mean") {
  input <- as_operand(input, target)
  if (!is_torch_tensor(target)) target <- as_integer_tensor(target, "target", input$device)
  if (!same_shape(input, target)) shape_mismatch_error(input, target)
  code <- reduction_code(reduction)
  with_value_check(
    aten("multilabel_margin_loss", input, from_1_based(target, "target"), code),
    check_class_target(input, target, exempt = -1)
  )
}

#' @rdname nn_soft_margin_loss
#' @export
nnf_multilabel_soft_margin_loss <- function(input, target, weight = NULL, reduction = "mean") {
  input <- as_operand(input, target)
  target <- as_real_target(target, input)
  warn_of_broadcast(input, target, all)
  present <- aten("mul", target, aten("log_sigmoid", input))
  absent <- aten("mul", aten("rsub", target, 1L), aten("log_sigmoid", aten("neg", input)))
  losses <- aten("neg", aten("add", present, absent))
  if (!is.null(weight)) losses <- aten("mul", losses, weight)
  check_binary_coding(target, reduction_code(reduction), weight)
  reduce_loss(aten("mean.dim", losses, -1L), reduction)
}

#' @rdname nn_bce_loss
#' @export
nnf_binary_cross_entropy <- function(input, target, weight = NULL,
                                     reduction = c("mean", "sum", "none")) {
  input <- as_operand(input, target)
  target <- as_operand(target, input)
  if (!same_dtype(input, target)) {
    target <- in_loss_dtype(target, input)
    input <- in_loss_dtype(input, target)
  }
  if (!same_shape(input, target)) {
    # Code written for mlverse/torch pairs (N, 1) with (N), which libtorch does correctly here.
    if (!unfrozen(same_shape(aten("squeeze", input), aten("squeeze", target)))) {
      shape_mismatch_error(input, target)
    }
    target <- aten("reshape_as", target, input)
  }
  code <- reduction_code(reduction)
  with_value_check(
    if (is_probability_or_nan(input)) {
      binary_cross_entropy_keeping_nan(input, target, weight, code)
    } else {
      aten("binary_cross_entropy", input, target, weight, code)
    },
    check_binary_probabilities(input, target)
  )
}

#' @rdname nn_bce_with_logits_loss
#' @export
nnf_binary_cross_entropy_with_logits <- function(input, target, weight = NULL,
                                                 reduction = c("mean", "sum", "none"),
                                                 pos_weight = NULL) {
  input <- as_operand(input, target)
  target <- as_real_target(target, input)
  if (!same_shape(input, target)) {
    if (any(repeated_by_broadcast(input, target))) shape_mismatch_error(input, target)
    target <- aten("reshape_as", target, input)
  }
  code <- reduction_code(reduction)
  loss <- aten("binary_cross_entropy_with_logits", input, target, weight, pos_weight, code)
  check_binary_coding(target, code, weight)
  loss
}

#' @rdname nn_soft_margin_loss
#' @export
nnf_soft_margin_loss <- function(input, target, reduction = "mean") {
  input <- as_operand(input, target)
  target <- as_real_target(target, input)
  warn_of_broadcast(input, target, any)
  check_sign_coding(target, reduction_code(reduction))
  # libtorch's own kernel overflows in exp().
  reduce_loss(aten("neg", aten("log_sigmoid", aten("mul", input, target))), reduction)
}

#' @rdname nn_aum_loss
#' @export
nnf_area_under_min_fpr_fnr <- function(input, target) {
  input <- as_operand(input, target)
  target <- as_operand(target, input)
  if (input$numel() != target$numel()) shape_mismatch_error(input, target)
  if (input$numel() == 0) value_error("`input` is empty. Give it at least one score.")
  sorted <- aten("sort", aten("flatten", input))
  labels <- aten("take", target, sorted[[2L]])
  positive <- aten("eq", labels, aten("max", labels))
  is_known <- aten("logical_or", positive, aten("eq", labels, aten("min", labels)))
  if (has_values(is_known)) check_in_each_call(check_two_classes, aten("all", is_known))
  # Half precision cannot count far.
  counting <- aten("promote_types", input$dtype, "float32")
  # The share of `members` at or below each score, short of the greatest.
  share_below <- function(members) {
    counts <- aten("cumsum", members, 0L, dtype = counting)
    total <- aten("clamp_min", aten("select", counts, 0L, -1L), 1L)
    aten("div", aten("slice", counts, 0L, 0L, -1L), total)
  }
  negative <- aten("logical_not", positive)
  false_negatives <- share_below(positive)
  false_positives <- aten("mul", aten("rsub", share_below(negative), 1L), aten("any", negative))
  heights <- aten("minimum", false_negatives, false_positives)
  aten("sum", aten("mul", aten("diff", sorted[[1L]]), aten("type_as", heights, input)))
}

check_two_classes <- function(has_two) {
  if (!aten("all", has_two)$item()) {
    value_error("`target` has more than two distinct values. Code it as 1 and 2, or as 0 and 1.")
  }
}

likelihood_loss <- function(operator, input, target, weight, ignore_index, reduction,
                            label_smoothing = 0) {
  input <- as_operand(input, target)
  if (!inherits(target, "torch_tensor")) target <- as_likelihood_target(target, input, operator)
  if (tensor_fact(target, "ndim") == tensor_fact(input, "ndim")) {
    if (!is_inexact(target)) {
      # One R number has shape (1), but libtorch wants no dimensions for a single sample.
      if (identical(target$shape, 1L)) target <- aten("squeeze", target)
    } else if (same_shape(input, target) && isTRUE(label_smoothing == 0)) {
      input <- finite_where_ruled_out(input, target)
    }
  }
  code <- reduction_code(reduction)
  ignored <- from_1_based(ignore_index, "ignore_index")
  with_value_check(
    if (identical(label_smoothing, 0)) {
      aten(operator, input, from_1_based(target, "target"), weight, code, ignored)
    } else {
      smoothed_cross_entropy(input, target, weight, code, ignored, label_smoothing)
    },
    if (operator == "nll_loss_nd" || !same_shape(input, target)) {
      check_class_target(input, target, exempt = ignore_index)
      check_class_target_shape(input, target)
    } else {
      check_probability_dtype(target)
    }
  )
}

# A score of -Inf for a class of probability 0 adds nothing, but libtorch would make it NaN.
finite_where_ruled_out <- function(input, target) {
  if (!is_inexact(input)) {
    return(input)
  }
  is_moot <- aten("logical_and", aten("isneginf", input), aten("logical_not", target))
  # Far below any score, with room to subtract the greatest score.
  lowest <- if (constant_name(tensor_fact(input, "dtype")) == "float16") -3e4 else -1e38
  aten("where.ScalarSelf", is_moot, lowest, input)
}

smoothed_cross_entropy <- function(input, target, weight, code, ignored, smoothing) {
  check_number(smoothing, 0, 1, "label_smoothing")
  target <- from_1_based(target, "target")
  loss <- function(code) aten("cross_entropy_loss", input, target, weight, code, ignored, smoothing)
  if (target$is_floating_point()) {
    return(loss(code))
  }
  if (is.null(weight) || code != reduction_code("mean")) {
    return(loss(code))
  }
  # libtorch's own divisor selects by a mask, which waits for the device and cannot be replayed.
  ones <- aten("expand_as", aten("new_full", input, 1L, -1L), input)
  total <- reduction_code("sum")
  aten("div", loss(total), aten("nll_loss_nd", ones, target, weight, total, ignored))
}

# For cross entropy, R numbers in the shape of `input` are probabilities. Others are class numbers.
as_likelihood_target <- function(target, input, operator) {
  if (operator != "nll_loss_nd" && identical(dim(target) %||% length(target), input$shape)) {
    return(as_operand(target, input))
  }
  as_integer_tensor(target, "target", input$device)
}

# Such as a sigmoid's result on a GPU, which could be checked only by waiting for it.
is_probability_or_nan <- function(x) {
  x$is_cuda && !tracer$is_on && identical(value_bounds(x), c(0, 1, TRUE))
}

# The kernel would assert on a NaN. It gets a number instead, and the loss gets the NaN.
binary_cross_entropy_keeping_nan <- function(input, target, weight, code) {
  numbers <- aten("clone", input)
  aten("nan_to_num_", aten("detach", numbers), 0.5)
  loss <- aten("binary_cross_entropy", numbers, target, weight, code)
  nans <- aten("detach", input)
  aten("add", loss, if (code == 0L) nans else aten("sum", nans), alpha = 0L)
}

check_multi_margin <- function(p, weight) {
  check_whole_number(p, min = 1, max = 2)
  if (is_torch_tensor(weight)) shape_of_rank(weight, 1L, "(classes)")
}
