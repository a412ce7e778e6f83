# Each transform in Python and in R. `x` has shape (2, 3, 3) and values between 0 and 1, and `b`
# three positive numbers.
transform_cases <- alist(
  "ExpTransform()" = distr_exp_transform(), "SigmoidTransform()" = distr_sigmoid_transform(),
  "SoftplusTransform()" = distr_softplus_transform(), "TanhTransform()" = distr_tanh_transform(),
  "AbsTransform()" = distr_abs_transform(), "PowerTransform(-b)" = distr_power_transform(-b),
  "AffineTransform(1, -b)" = distr_affine_transform(1, -b),
  "AffineTransform(b, 2., 2)" = distr_affine_transform(b, 2, event_dim = 2),
  "CumulativeDistributionTransform(Normal(b, 2))" =
    distr_cumulative_distribution_transform(distr_normal(b, 2)),
  "SoftmaxTransform()" = distr_softmax_transform(),
  "StickBreakingTransform()" = distr_stick_breaking_transform(),
  "CorrCholeskyTransform()" = distr_corr_cholesky_transform(),
  "LowerCholeskyTransform()" = distr_lower_cholesky_transform(),
  "PositiveDefiniteTransform()" = distr_positive_definite_transform(),
  "ReshapeTransform((3, 3), (9,))" = distr_reshape_transform(c(3, 3), 9),
  "identity_transform" = distr_identity_transform(),
  "IndependentTransform(TanhTransform(), 2)" =
    distr_independent_transform(distr_tanh_transform(), 2),
  "ComposeTransform([PowerTransform(b), StickBreakingTransform(), ExpTransform()]).inv.inv" =
    distr_compose_transform(
      list(distr_power_transform(b), distr_stick_breaking_transform(), distr_exp_transform())
    )$inv$inv,
  "CatTransform([ExpTransform(), TanhTransform().inv], -1, [1, 2])" =
    distr_cat_transform(list(distr_exp_transform(), distr_tanh_transform()$inv), -1, 1:2),
  "StackTransform([ExpTransform(), PowerTransform(b)])" =
    distr_stack_transform(list(distr_exp_transform(), distr_power_transform(b))),
  "biject_to(constraints.interval(-1, b))" = distr_biject_to(distr_constraint_interval(-1, b)),
  "biject_to(constraints.less_than(b))" = distr_biject_to(distr_constraint_less_than(b)),
  "biject_to(constraints.greater_than(2))" = distr_biject_to(distr_constraint_greater_than(2)),
  "transform_to(constraints.simplex)" = distr_transform_to(distr_constraint_simplex())
)

transform_inputs <- function(device = "cpu") {
  values <- list(x = array(sin(1:18)^2 * 0.9 + 0.05, c(2, 3, 3)), b = c(0.5, 2, 1.25))
  lapply(values, tt, dtype = "float64", device = device, requires_grad = TRUE)
}

transform_results <- function(inputs) {
  lapply(unname(transform_cases), function(case) {
    transform <- eval(case, inputs)
    y <- transform(inputs$x)
    found <- list(y, transform$inv(y))
    if (transform$bijective) found[[3]] <- transform$log_abs_det_jacobian(inputs$x, y)
    total <- Reduce(`+`, lapply(found, function(x) x$sin()$sum()))
    c(found, pull_back(list(total), unname(inputs), list(NULL), FALSE, FALSE))
  })
}
