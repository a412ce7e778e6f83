# The `optim_ignite_*` optimizers: the ordinary ones, with other classes and another state dict.

#' @rdname optimizer_ignite
#' @format NULL
#' @export
OptimizerIgnite <- define_class(
  "OptimizerIgnite",
  inherit = Optimizer,
  public = list(zero_grad = function() super$zero_grad())
)

#' @rdname optimizer_ignite
#' @export
optimizer_ignite <- function(name = NULL, ..., private = NULL, active = NULL,
                             parent_env = parent.frame()) {
  if (!is.null(name) && !is.character(name)) wrong_type(name, "name", "a string or NULL")
  optimizer(
    name = c(name, "optim_ignite"), inherit = OptimizerIgnite, ...,
    private = private, active = active, parent_env = parent_env
  )
}

# mlr3torch lists these optimizers' arguments, so they cannot gain `maximize`.
methods_shared_with <- function(generator) {
  names <- c("initialize", "add_param_group", "step", "load_state_dict")
  methods <- stats::setNames(mget(paste0(class(generator)[[1L]], "$", names), entry_points), names)
  formals(methods$initialize)$maximize <- NULL
  defaults <- lapply(stats::setNames(nm = names(formals(methods$initialize))[-1L]), as.name)
  body(methods$initialize) <- bquote(super$initialize(params, list(..(defaults))), splice = TRUE)
  methods
}

ignite_state_dict <- function(optimizer, fields) {
  optimizer_state_dict(optimizer, function(entry) {
    if (!is.null(entry[["step"]])) entry[["step"]] <- ignite_step_count(entry[["step"]])
    for (field in setdiff(fields, names(entry))) {
      entry[[field]] <- torch_empty(0, dtype = "float32", device = "cpu")
    }
    entry[union(fields, names(entry))]
  })
}

ignite_step_count <- function(step) torch_tensor(as.numeric(step), dtype = "int64")

ignite_adam_fields <- c("exp_avg", "exp_avg_sq", "max_exp_avg_sq", "step")

#' @rdname optim_ignite_adam
#' @export
optim_ignite_adam <- optimizer_ignite(
  "optim_ignite_adam",
  !!!methods_shared_with(optim_adam),
  state_dict = function() ignite_state_dict(self, ignite_adam_fields)
)

#' @rdname optim_ignite_adam
#' @export
optim_ignite_adamw <- optimizer_ignite(
  "optim_ignite_adamw",
  !!!methods_shared_with(optim_adamw),
  state_dict = function() ignite_state_dict(self, ignite_adam_fields)
)

#' @rdname optim_ignite_adam
#' @export
optim_ignite_sgd <- optimizer_ignite(
  "optim_ignite_sgd",
  !!!methods_shared_with(optim_sgd),
  state_dict = function() ignite_state_dict(self, "momentum_buffer")
)

#' @rdname optim_ignite_adam
#' @export
optim_ignite_rmsprop <- optimizer_ignite(
  "optim_ignite_rmsprop",
  !!!methods_shared_with(optim_rmsprop),
  state_dict = function() {
    ignite_state_dict(self, c("grad_avg", "square_avg", "momentum_buffer", "step"))
  }
)

#' @rdname optim_ignite_adam
#' @export
optim_ignite_adagrad <- optimizer_ignite(
  "optim_ignite_adagrad",
  !!!methods_shared_with(optim_adagrad),
  state_dict = function() ignite_state_dict(self, c("sum", "step"))
)
