# What the loss functions share: reductions, and the pairing of inputs with targets.

loss_reductions <- c("mean", "sum", "none")

# libtorch's number for a reduction.
reduction_code <- function(reduction) {
  if (identical(reduction, if (length(reduction) == 1L) "mean" else loss_reductions)) {
    return(1L)
  }
  switch(check_choice(reduction, loss_reductions), none = 0L, mean = 1L, sum = 2L)
}

reduce_loss <- function(losses, reduction) {
  reduction <- check_choice(reduction, loss_reductions)
  if (reduction == "none") losses else aten(reduction, losses)
}

same_shape <- function(input, target) {
  identical(tensor_fact(input, "shape"), tensor_fact(target, "shape"))
}

same_dtype <- function(input, target) {
  identical(tensor_fact(input, "dtype"), tensor_fact(target, "dtype"))
}

shape_mismatch_text <- function(input, target) {
  paste("`input` has shape", sizes_text(input$shape), "and `target` has", sizes_text(target$shape))
}

shape_mismatch_error <- function(input, target) {
  value_error(shape_mismatch_text(input, target), ". Give both the same shape.")
}

# For `input` and `target`, whether broadcasting them together repeats its elements.
repeated_by_broadcast <- function(input, target) {
  rank <- max(input$ndim, target$ndim)
  left <- c(rep(1L, rank - input$ndim), input$shape)
  right <- c(rep(1L, rank - target$ndim), target$shape)
  if (any(left != right & left != 1L & right != 1L)) shape_mismatch_error(input, target)
  c(input = any(left == 1L & right != 1L), target = any(right == 1L & left != 1L))
}

# With `when = all`, one tensor may be shared across the other, and only a crossing is reported.
warn_of_broadcast <- function(input, target, when) {
  if (!same_shape(input, target) && when(repeated_by_broadcast(input, target))) {
    raise_warning(
      shape_mismatch_text(input, target), ". Broadcasting repeats their elements, so the loss is ",
      "probably wrong. Give both the same shape, for example with `$squeeze()` or `$unsqueeze()`.",
      class = "broadcast_warning"
    )
  }
}

# `x` in the dtype that a loss of it and `peer` is computed in, as many kernels take only one. Half
# precision would round whole numbers, so they need float32 at least.
in_loss_dtype <- function(x, peer) {
  dtype <- aten("promote_types", x$dtype, peer$dtype)
  if (is_inexact(x) != is_inexact(peer)) dtype <- aten("promote_types", dtype, "float32")
  aten("to.dtype", x, dtype)
}

# The `target` of a loss that can mix floating dtypes itself.
as_real_target <- function(target, input) {
  target <- as_operand(target, input)
  if (is_inexact(target)) target else in_loss_dtype(target, input)
}

# `...` are the operator's further arguments.
elementwise_loss <- function(operator, input, target, reduction, ...) {
  input <- as_operand(input, target)
  target <- as_operand(target, input)
  if (!same_dtype(input, target)) {
    target <- in_loss_dtype(target, input)
    input <- in_loss_dtype(input, target)
  }
  if (same_shape(input, target)) {
    return(aten(operator, input, target, reduction_code(reduction), ...))
  }
  warn_of_broadcast(input, target, any)
  # The backward kernels divide by the size of `input`, so it must have its full size.
  pair <- aten("broadcast_tensors", list(input, target))
  aten(operator, pair[[1L]], pair[[2L]], reduction_code(reduction), ...)
}
