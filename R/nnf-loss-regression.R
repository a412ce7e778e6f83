#' @rdname nn_mse_loss
#' @export
nnf_mse_loss <- function(input, target, reduction = "mean", weight = NULL) {
  if (is.null(weight)) {
    return(elementwise_loss("mse_loss", input, target, reduction))
  }
  weighted_loss(elementwise_loss("mse_loss", input, target, "none"), weight, reduction)
}

#' @rdname nn_l1_loss
#' @export
nnf_l1_loss <- function(input, target, reduction = "mean", weight = NULL) {
  if (is.null(weight)) {
    return(elementwise_loss("l1_loss", input, target, reduction))
  }
  weighted_loss(elementwise_loss("l1_loss", input, target, "none"), weight, reduction)
}

#' @rdname nn_huber_loss
#' @export
nnf_smooth_l1_loss <- function(input, target, reduction = "mean", beta = 1) {
  # At 0, that kernel's gradient is NaN where the two are equal.
  if (check_number(beta, min = 0) == 0) {
    return(nnf_l1_loss(input, target, reduction))
  }
  elementwise_loss("smooth_l1_loss", input, target, reduction, beta)
}

#' @rdname nn_huber_loss
#' @export
nnf_huber_loss <- function(input, target, reduction = "mean", delta = 1, weight = NULL) {
  check_positive_number(delta)
  if (is.null(weight)) {
    return(elementwise_loss("huber_loss", input, target, reduction, delta))
  }
  losses <- elementwise_loss("huber_loss", input, target, "none", delta)
  reduce_loss(weighted_loss(losses, weight, "none"), reduction)
}

weighted_loss <- function(losses, weight, reduction) {
  weight <- check_exact_shape(as_operand(weight, losses), losses$shape, "weight", "like `input`")
  losses <- aten("mul", losses, weight)
  if (check_choice(reduction, loss_reductions) != "mean") {
    return(reduce_loss(losses, reduction))
  }
  # Two sums could overflow in half precision.
  aten("div", aten("mean", losses), aten("mean", weight, dtype = losses$dtype))
}

#' @rdname nn_gaussian_nll_loss
#' @export
nnf_gaussian_nll_loss <- function(input, target, var, full = FALSE, eps = 1e-06,
                                  reduction = "mean") {
  input <- as_operand(input, target)
  target <- as_real_target(target, input)
  warn_of_broadcast(input, target, all)
  var <- variance_for(as_operand(var, input), input)
  # A variance that is raised to `eps` keeps its gradient, and so can recover.
  shortfall <- aten("relu", aten("rsub", aten("detach", var), check_number(eps, min = 0)))
  var <- aten("add", var, shortfall)
  squares <- aten("square", aten("sub", input, target))
  twice <- aten("add", aten("log", var), aten("div", squares, var))
  if (check_flag(full)) twice <- aten("add", twice, log(2 * pi))
  reduce_loss(aten("mul", twice, 0.5), reduction)
}

# `var`, in a shape that broadcasts to that of `input`.
variance_for <- function(var, input) {
  given <- var$shape
  shape <- input$shape
  if (length(given) == length(shape) - 1L) var <- aten("unsqueeze", var, -1L)
  fits <- var$ndim == length(shape) && all(var$shape == shape | var$shape == 1L)
  if (!fits && var$numel() != 1) {
    wrong_shape(given, "var", paste0(
      sizes_text(shape), " like `input`, or that with some sizes of 1 or without the last"
    ))
  }
  # A NaN is outside the bounds too, and is left to spread.
  may_be_negative <- !is.null(bounds_outside(var, 0, Inf))
  if (may_be_negative && unfrozen(aten("any", aten("lt", all_samples(var), 0))$item())) {
    value_error("`var` holds a negative number. Pass a model's output through `nnf_softplus()`.")
  }
  var
}

#' @rdname nn_poisson_nll_loss
#' @export
nnf_poisson_nll_loss <- function(input, target, log_input = TRUE, full = FALSE, eps = 1e-08,
                                 reduction = "mean") {
  input <- as_operand(input, target)
  target <- as_operand(target, input)
  warn_of_broadcast(input, target, all)
  aten("poisson_nll_loss", input, target, log_input, full, eps, reduction_code(reduction))
}

kl_div_reductions <- c(loss_reductions, "batchmean")

#' @rdname nn_kl_div_loss
#' @export
nnf_kl_div <- function(input, target, reduction = "mean", log_target = FALSE) {
  reduction <- check_choice(reduction, kl_div_reductions)
  check_flag(log_target)
  input <- as_operand(input, target)
  target <- as_real_target(target, input)
  warn_of_broadcast(input, target, all)
  if (reduction == "batchmean") {
    batch_size <- if (input$ndim == 0L) 1L else input$shape[[1L]]
    return(aten("div", kl_divergence_terms(input, target, "sum", log_target), batch_size))
  }
  if (reduction == "mean") {
    raise_warning(
      "`reduction = \"mean\"` also divides by the number of classes. ",
      "Use \"batchmean\" for the Kullback-Leibler divergence.",
      class = "reduction_warning"
    )
  }
  kl_divergence_terms(input, target, reduction, log_target)
}

# An outcome that the target rules out adds 0, where libtorch would multiply 0 by infinity.
kl_divergence_terms <- function(input, target, reduction, log_target) {
  is_ruled_out <- aten("eq.Scalar", target, if (log_target) -Inf else 0)
  input <- aten("where.ScalarSelf", is_ruled_out, 0, input)
  if (log_target) target <- aten("where.ScalarSelf", is_ruled_out, 0, target)
  aten("kl_div", input, target, reduction_code(reduction), log_target = log_target)
}
