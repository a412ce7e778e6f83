# Checks of what the classification losses receive, run to explain a failure.

# Evaluates `loss`. lantern refuses bad values before any kernel runs, and `check` then gives the
# reason in R's terms.
with_value_check <- function(loss, check) withCallingHandlers(loss, error = function(error) check)

check_class_target <- function(input, target, exempt = NULL) {
  if (input$ndim > 0L) check_class_numbers(target, input$shape[[min(2L, input$ndim)]], exempt)
}

check_class_target_shape <- function(input, target) {
  if (input$ndim > 1L) {
    check_exact_shape(target, input$shape[-2L], "target", "that of `input` without dimension 2")
  }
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
