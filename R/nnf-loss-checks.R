# Checks of what the classification losses receive. Most run only to explain a failure.

# Evaluates `loss`. lantern refuses bad values before any kernel runs, and `check` then gives the
# reason in R's terms.
with_value_check <- function(loss, check) withCallingHandlers(loss, error = function(error) check)

check_class_target <- function(input, target, exempt = NULL) {
  if (input$ndim > 0L) check_class_numbers(target, input$shape[[min(2L, input$ndim)]], exempt)
}

check_class_target_shape <- function(input, target) {
  if (input$ndim > 1L) {
    check_exact_shape(target, input$shape[-2L], "target", "that of `input` without dimension 2")
  } else if (input$ndim == 1L && target$ndim > 0L) {
    value_error(
      shape_mismatch_text(input, target), ". A vector of scores is one observation, which has one ",
      "class. For several, give `input` a row for each."
    )
  }
}

check_probability_dtype <- function(target) {
  if (!is_inexact(target)) {
    type_error(
      "`target` has the shape of `input`, so it must hold probabilities, but its dtype is ",
      dtype_name(target$dtype), ". Convert a one-hot target with `$float()`. ",
      "Class numbers need one dimension fewer than `input`."
    )
  }
}

# These two refuse a `target` that is wholly in another coding. A stray value may mark an element to
# be left out, by a weight of 0 or by masking the unreduced losses.
check_binary_coding <- function(target, code, weight) {
  if (code != 0L && may_be_factor_codes(bounds_at_hand(target))) {
    refuse_label(
      target, 2L, weight, "Code the two classes as 0 and 1. For a factor, compare it with a level."
    )
  }
}

check_sign_coding <- function(target, code) {
  bounds <- if (code != 0L) bounds_at_hand(target)
  remedy <- "Code the two classes as -1 and 1, as with `2 * target - %d`."
  if (may_be_factor_codes(bounds)) {
    refuse_label(target, 2L, NULL, sprintf(remedy, 3L))
  } else if (are_bounds_within(bounds, 0, 1) && bounds[[1L]] == 0) {
    refuse_label(target, 0L, NULL, sprintf(remedy, 1L))
  }
}

# NULL where looking would wait for a GPU, or keep torch_compile() from replaying the call.
bounds_at_hand <- function(x) {
  if (!recorder$is_on) value_bounds(x) %||% if (x$is_cpu) value_bounds(x, measure = TRUE)
}

may_be_factor_codes <- function(bounds) are_bounds_within(bounds, 1, 2) && bounds[[2L]] == 2

# Bounds are rounded outwards, so the values have the last word.
refuse_label <- function(target, label, weight, remedy) {
  only_checks_values()
  is_wrong <- aten("eq.Scalar", target, label)
  if (!is.null(weight)) is_wrong <- aten("logical_and", is_wrong, as_operand(weight, target))
  if (aten("any", all_samples(is_wrong))$item()) value_error("`target` holds ", label, ". ", remedy)
}

check_class_numbers <- function(target, classes, exempt = NULL, dtypes = c("int64", "uint8")) {
  if (!dtype_name(target$dtype) %in% dtypes) {
    type_error(
      "`target` must hold class numbers as int64, not ", dtype_name(target$dtype),
      ". Convert it with `$to(dtype = torch_long())`."
    )
  }
  outside <- first_outside(target$to(dtype = "int64"), 1L, as.integer(classes), exempt)
  if (!is.null(outside)) {
    index_error(
      "`target` holds ", outside, ", but the model scores classes 1 to ", as.integer(classes),
      ". Number the classes from 1, and give the model one output for each."
    )
  }
}

check_binary_probabilities <- function(input, target) {
  outside <- first_outside(input, 0L, 1L)
  if (!is.null(outside)) {
    value_error(
      "`input` holds ", outside, ", which is no probability. ",
      "For raw scores, use `nn_bce_with_logits_loss()`."
    )
  }
  outside <- first_outside(target, 0L, 1L)
  if (!is.null(outside)) {
    value_error("`target` holds ", outside, ". Code the two classes as 0 and 1.")
  }
}

# As text, the first value that is NaN or outside the range and is not `exempt`; NULL if none is.
first_outside <- function(x, lowest, highest, exempt = NULL) {
  if (!has_values(x)) {
    return(NULL)
  }
  only_checks_values()
  x <- all_samples(x)
  fine <- aten("eq", aten("clamp", x, lowest, highest), x)
  if (!is.null(exempt)) fine <- aten("logical_or", fine, aten("eq", x, exempt))
  if (!aten("all", fine)$item()) {
    format(aten("masked_select", x, aten("logical_not", fine))[1L]$item(), scientific = FALSE)
  }
}
