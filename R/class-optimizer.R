step_each <- function(optimizer, closure, loop_fun) {
  check_function(loop_fun)
  loss <- run_closure(closure)
  check_attached(optimizer)
  with_no_grad(for (g in seq_along(optimizer$param_groups)) {
    group <- optimizer$param_groups[[g]]
    for (p in seq_along(group[["params"]])) {
      param <- group[["params"]][[p]]
      if (!is_undefined_tensor(param$grad)) loop_fun(group, param, g, p)
    }
  })
  invisible(loss)
}

Optimizer <- define_class(
  "torch_optimizer",
  inherit = NULL,
  private = list(step_helper = function(closure, loop_fun) step_each(self, closure, loop_fun)),
  public = list(
    defaults = NULL,
    state = NULL,
    param_groups = NULL,
    initialize = function(params, defaults = list()) {
      if (!is.list(defaults) || (length(defaults) > 0L && !rlang::is_named(defaults))) {
        wrong_type(defaults, "defaults", "a named list of hyperparameters")
      }
      self$defaults <- defaults
      self$state <- OptimizerState$new()
      self$param_groups <- list()
      for (group in as_param_groups(params)) self$add_param_group(group)
    },
    add_param_group = function(group) {
      group <- complete_param_group(group, self$defaults)
      find <- function(param) tensor_position(self, "param_groups", param)
      shared <- which(vapply(group[["params"]], find, 0L) > 0L)
      if (length(shared) > 0L) {
        value_error(
          "`params[[", shared[[1L]], "]]` of group ", length(self$param_groups) + 1L,
          " is already in an earlier group. Put each tensor in one group only."
        )
      }
      set_item(self, "param_groups", length(self$param_groups) + 1L, group)
      invisible(self)
    },
    step = function(closure = NULL) {
      not_implemented_error("This optimizer has no `step()` method. Define one in `optimizer()`.")
    },
    zero_grad = function(set_to_none = FALSE) {
      for (group in .subset2(self, "param_groups")) zero_grads(group[["params"]], set_to_none)
      invisible(NULL)
    },
    state_dict = function() optimizer_state_dict(self),
    load_state_dict = function(state_dict) load_optimizer_state(self, state_dict)
  )
)

#' Define an optimizer, and what every optimizer can do
#'
#' @description
#' `optimizer()` defines a new kind of optimizer from methods that you write in R. It returns a
#' generator, a function like [optim_sgd()]. You write two methods:
#'
#' * `initialize` takes the parameters and the settings. It calls
#'   `super$initialize(params, defaults)`, where `defaults` is a named list of the settings.
#' * `step` updates the parameters in place, inside [with_no_grad()].
#'
#' `optim_required()` is the default for a setting that has no sensible one. If the user gives that
#' setting neither to the generator nor to every group, the error names it.
#'
#' `is_optimizer()` tells whether an object is an optimizer, be it built in or your own.
#'
#' @section Fields of every optimizer:
#' * `param_groups` is a list of groups. Each group is a named list of its `params` and its
#'   settings. You may change it: `opt$param_groups[[1]]$lr <- 0.01` applies from the next step.
#' * `defaults` holds the settings for groups that do not give their own.
#' * `state` holds what the optimizer remembers between steps, such as running means.
#'   `state$get(param)` gives a named list for that parameter, or `NULL` if there is none yet.
#'   `state$set(param, value)` replaces it.
#'
#' @section Methods of every optimizer:
#' * `zero_grad(set_to_none = FALSE)` fills the gradients with zeros. With `TRUE` it removes them,
#'   which frees their memory. Call it before each `$backward()`, because gradients add up.
#' * `step(closure = NULL)` updates each parameter that has a gradient. `closure` is a function that
#'   computes the loss and its gradients. The built-in optimizers call it first, with gradients
#'   enabled, and return its value invisibly. Only [optim_lbfgs()] needs one.
#' * `add_param_group(group)` adds a group, such as `list(params = tensors, lr = 0.01)`. A tensor
#'   can be in only one group.
#' * `state_dict()` gives a list of `param_groups` and `state`, for saving. Each parameter is
#'   replaced by its position, counted from 1. It is a copy, so later steps do not change it.
#' * `load_state_dict(state_dict)` takes over the settings and the state from such a list. The state
#'   is copied to each parameter's device and dtype. If the list does not fit the optimizer, that is
#'   an error and nothing changes.
#' * `clone(deep = FALSE)` gives a second optimizer of the same parameters. The two share their
#'   state, unless you pass `deep = TRUE`.
#'
#' @section Writing a step:
#' `private$step_helper(closure, loop_fun)` runs the usual loop for you. It first calls `closure`,
#' unless that is `NULL`. With gradients off, it then calls `loop_fun(group, param, g, p)` for each
#' parameter that has a gradient. `g` is the position of the group, and `p` that of the parameter
#' in the group. Both count from 1. The helper returns the closure's value invisibly.
#'
#' @param name A class name for the optimizer, or `NULL`.
#' @param inherit The generator of an optimizer to extend, such as `optim_sgd`. By default, the new
#'   one has only the members that every optimizer has.
#' @param ... Methods and fields, by name. A method reaches the object as `self`, and the methods
#'   of its parent as `super`.
#' @param private,active Named lists of private members and of active bindings, as in
#'   [R6::R6Class()].
#' @param parent_env The environment in which the methods look up variables.
#' @param x Any object.
#' @return `optimizer()` returns a function that has the arguments of `initialize`, and makes an
#'   optimizer. `is_optimizer()` returns `TRUE` or `FALSE`. `optim_required()` returns a marker.
#' @examplesIf torch_is_installed()
#' # Move each element by `lr`, against the sign of its gradient
#' optim_sign <- optimizer(
#'   "optim_sign",
#'   initialize = function(params, lr = optim_required()) {
#'     super$initialize(params, list(lr = lr))
#'   },
#'   step = function(closure = NULL) {
#'     private$step_helper(closure, function(group, param, g, p) {
#'       param$sub_(group$lr * sign(param$grad))
#'     })
#'   }
#' )
#'
#' w <- torch_tensor(c(1, -2), requires_grad = TRUE)
#' opt <- optim_sign(w, lr = 0.5)
#' is_optimizer(opt)
#' sum(w^2)$backward()
#' opt$step()
#' w
#'
#' # `lr` is required
#' try(optim_sign(w))
#' @seealso [optim_sgd()], [optim_adam()] and `vignette("optimizers", package = "torch")`.
#' @concept optimizers
#' @export
optimizer <- function(name = NULL, inherit = Optimizer, ..., private = NULL, active = NULL,
                      parent_env = parent.frame()) {
  parent <- parent_class(inherit, "Optimizer")
  class <- define_class(name, parent, rlang::list2(...), private, active, parent_env)
  structure(
    class_constructor(class),
    class = c(name, "torch_optimizer_generator"), Optimizer = class
  )
}

#' @rdname optimizer
#' @export
is_optimizer <- function(x) inherits(x, "torch_optimizer")

#' @rdname optimizer
#' @export
optim_required <- function() structure(list(), class = "optim_required")

#' @export
print.torch_optimizer_generator <- function(x, ...) print_constructor(x, "Optimizer", "optimizer")
