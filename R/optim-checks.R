# The hyperparameters of the built-in optimizers. A name means the same in all of them.

# Returns them as plain R values.
check_hyperparameters <- function(values, prefix = "") {
  values <- map_tensors(values, as_array)
  for (name in names(values)) {
    value <- values[[name]]
    arg <- paste0(prefix, name)
    switch(name,
      lr = ,
      lr_decay = ,
      eps = ,
      weight_decay = ,
      momentum = ,
      dampening = ,
      initial_accumulator_value = check_finite_number(value, min = 0, arg = arg),
      alpha = ,
      rho = check_number(value, min = 0, max = 1, arg = arg),
      amsgrad = ,
      centered = ,
      nesterov = check_flag(value, arg),
      betas = check_betas(unlist(value), arg)
    )
  }
  if (isTRUE(values[["nesterov"]]) && (values[["momentum"]] == 0 || values[["dampening"]] != 0)) {
    value_error("`", prefix, "nesterov = TRUE` needs a positive `momentum` and `dampening = 0`.")
  }
  values
}

check_finite_number <- function(x, min = -Inf, arg = deparse(substitute(x))) {
  check_number(x, min = min, arg = arg)
  if (!is.finite(x)) wrong_value(x, arg, "a finite number")
  invisible(x)
}

check_betas <- function(betas, arg) {
  if (!is.numeric(betas) || length(betas) != 2L) wrong_type(betas, arg, "a vector of two numbers")
  if (anyNA(betas) || any(betas < 0 | betas >= 1)) {
    value_error("`", arg, "` must be at least 0 and less than 1, not ", toString(betas), ".")
  }
}

# `group` with the optimizer's defaults filled in, once its `hyperparameters` have been checked.
checked_group <- function(optimizer, group, hyperparameters) {
  group <- complete_param_group(group, optimizer$defaults)
  check_hyperparameters(group[hyperparameters])
  group
}
