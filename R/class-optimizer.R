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

#' Define an optimizer
#'
#' `optimizer()` makes a generator like [optim_sgd()] from methods written in R. Its `initialize`
#' method calls `super$initialize(params, defaults)`, where `defaults` is a named list of
#' hyperparameters; `optim_required()` marks one that the user must give. Its `step` method updates
#' the parameters in place, inside [with_no_grad()].
#'
#' @section Members of every optimizer:
#' * `param_groups`: a list of groups, each a named list of `params` and the hyperparameters.
#'   Changes such as `opt$param_groups[[1]]$lr <- 0.01` apply from the next step.
#' * `defaults`: the hyperparameters for groups that do not give their own.
#' * `state$get(param)`, `state$set(param, value)`: a named list kept for each parameter between
#'   steps, `NULL` until it is set.
#' * `add_param_group(group)`: adds `list(params = , ...)`. A tensor belongs to one group only.
#' * `step(closure = NULL)`: updates the parameters that have a gradient. The built-in optimizers
#'   first call `closure` with gradients enabled, and return its value invisibly.
#' * `zero_grad(set_to_none = FALSE)`: fills the gradients with zeros, or removes them.
#' * `state_dict()`: a copy of the groups and the state, with parameters replaced by their
#'   positions. Later steps do not change it.
#' * `load_state_dict(state_dict)`: takes over the hyperparameters and copies the state to each
#'   parameter's device and dtype. If the two do not fit, it fails and changes nothing.
#' * `clone(deep = TRUE)`: an optimizer of the same parameters with its own copy of the state.
#' * `private$step_helper(closure, loop_fun)`: the loop of a `step` method. It calls `closure`, if
#'   there is one, and then `loop_fun(group, param, g, p)` with gradients off for each parameter
#'   that has a gradient, the `p`-th of group `g`. It returns the closure's value invisibly.
#'
#' @param name A class name for the optimizer, or `NULL`.
#' @param inherit An optimizer generator to extend.
#' @param ... Named methods and fields.
#' @param private,active Named lists of private members and of active bindings, as in
#'   [R6::R6Class()].
#' @param parent_env The environment in which the methods look up variables.
#' @param x Any object.
#' @return `optimizer()` returns a function with the arguments of `initialize`. `is_optimizer()`
#'   says whether `x` is an optimizer made by such a function.
#' @examplesIf torch_is_installed()
#' optim_sign <- optimizer(
#'   "optim_sign",
#'   initialize = function(params, lr = optim_required()) {
#'     super$initialize(params, list(lr = lr))
#'   },
#'   step = function() {
#'     with_no_grad(for (group in self$param_groups) {
#'       for (param in group$params) param$sub_(group$lr * sign(param$grad))
#'     })
#'   }
#' )
#' w <- torch_tensor(c(1, -2), requires_grad = TRUE)
#' opt <- optim_sign(w, lr = 0.5)
#' sum(w^2)$backward()
#' opt$step()
#' w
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
