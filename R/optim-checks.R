# The hyperparameters of the built-in optimizers. Only `alpha` and `eps` have two meanings.

# Returns them as plain R values.
check_hyperparameters <- function(values, prefix = "") {
  for (name in names(values)) {
    value <- values[[name]]
    if (is.list(value) || is.object(value)) values[[name]] <- value <- map_tensors(value, as_array)
    delayedAssign("arg", paste0(prefix, name))
    switch(name,
      lr = ,
      lr_decay = ,
      momentum_decay = ,
      weight_decay = ,
      momentum = ,
      dampening = ,
      lambda = ,
      initial_accumulator_value = check_finite_number(value, min = 0, arg = arg),
      t0 = ,
      tolerance_grad = ,
      tolerance_change = check_number(value, min = 0, arg = arg),
      max_iter = ,
      history_size = check_whole_number(value, min = 1, arg = arg),
      max_eval = if (!is.null(value)) check_number(value, min = 1, arg = arg),
      line_search_fn = if (!is.null(value)) check_choice(value, "strong_wolfe", arg),
      # A power in ASGD, and a share in RMSprop.
      alpha = check_number(value, min = 0, max = if ("t0" %in% names(values)) Inf else 1, arg),
      eps = if ("d" %in% names(values)) {
        check_floors(value, arg)
      } else {
        check_finite_number(value, min = 0, arg = arg)
      },
      beta2_decay = check_number(value, max = 0, arg = arg),
      d = check_finite_number(value, min = 1, arg = arg),
      maximize = if (!is.null(value)) check_flag(value, arg),
      rho = check_number(value, min = 0, max = 1, arg = arg),
      amsgrad = ,
      centered = ,
      decoupled_weight_decay = ,
      nesterov = check_flag(value, arg),
      etas = check_etas(unlist(value), arg),
      step_sizes = check_step_sizes(unlist(value), arg),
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

check_two_numbers <- function(x, arg) {
  if (!is.numeric(x) || length(x) != 2L) wrong_type(x, arg, "a vector of two numbers")
}

check_etas <- function(etas, arg) {
  check_two_numbers(etas, arg)
  if (anyNA(etas) || is.unsorted(c(0, etas[[1L]], 1, etas[[2L]], Inf), strictly = TRUE)) {
    value_error(
      "`", arg, "` must be a number between 0 and 1 and then one above 1, not ", toString(etas), "."
    )
  }
}

check_step_sizes <- function(sizes, arg) {
  check_two_numbers(sizes, arg)
  if (anyNA(sizes) || is.unsorted(c(0, sizes))) {
    value_error("`", arg, "` must be at least 0, the smaller first, not ", toString(sizes), ".")
  }
}

check_floors <- function(eps, arg) {
  if (!is.vector(eps) || length(eps) != 2L) wrong_type(eps, arg, "two numbers, as in `c(NA, 1e-3)`")
  is_default <- is.null(eps[[1L]]) || is.atomic(eps[[1L]]) && isTRUE(is.na(eps[[1L]]))
  for (value in eps[c(!is_default, TRUE)]) check_finite_number(value, min = 0, arg = arg)
}

check_betas <- function(betas, arg) {
  check_two_numbers(betas, arg)
  if (anyNA(betas) || any(betas < 0 | betas >= 1)) {
    value_error("`", arg, "` must be at least 0 and less than 1, not ", toString(betas), ".")
  }
}

# `group` with the optimizer's defaults filled in, once its `hyperparameters` have been checked.
checked_group <- function(optimizer, group, hyperparameters) {
  group <- complete_param_group(group, optimizer$defaults)
  check_hyperparameters(c(group[hyperparameters], list(maximize = group[["maximize"]])))
  group
}

# Checking takes as long as a small model's update.
last_checked <- new.env(parent = emptyenv())

# Users assign to the groups between steps, so each step checks them again. Any group may have
# `maximize`, also where the optimizer has no such argument.
checked_param_groups <- function(optimizer, hyperparameters) {
  groups <- optimizer$param_groups
  names <- c(hyperparameters, "maximize")
  for (i in seq_along(groups)) {
    values <- groups[[i]][names]
    names(values) <- names
    if (identical(values, last_checked$values)) next
    last_checked$values <- check_hyperparameters(values, paste0("param_groups[[", i, "]]$"))
    groups[[i]][names] <- last_checked$values
  }
  groups
}
