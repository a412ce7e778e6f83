#' Weight normalization
#'
#' Replaces a module's parameter `w` by a length `g` and a direction `v`, which are learned apart:
#' `w = g * v / norm(v)`. For a parameter called `weight` they are `weight_g` and `weight_v`.
#'
#' `w` becomes a plain field that is computed from the two, and it does not follow them by itself.
#' **Call `$recompute(module)` before each use of the module**, as in the example.
#' [nn_utils_parametrized_weight_norm()] needs no such call.
#'
#' @section Methods:
#' * `nn_utils_weight_norm$new(name, dim)`: `name` is the parameter's, `"weight"` if left out. Each
#'   slice along `dim`, counted from 1, gets a length of its own; left out, it is 1, which gives one
#'   for each output. `NULL` or -1 gives one length for the whole tensor.
#' * `$apply(module, name = NULL, dim = NULL)`: makes the replacement, keeping the value of `w`. Do
#'   this before making an optimizer.
#' * `$compute_weight(module, name = NULL, dim = NULL)`: returns `w` and changes nothing.
#' * `$recompute(module)`, `$call(module)`: store the current `w` in the module.
#' * `$remove(module, name = NULL)`: makes the current `w` a parameter again, and drops the two.
#'
#' In these, `NULL` stands for what `$new()` was given. All but `$compute_weight()` return the
#' module, invisibly.
#' @format An R6 class.
#' @examplesIf torch_is_installed()
#' normalized_linear <- nn_module(
#'   initialize = function(inputs, outputs) {
#'     self$linear <- nn_linear(inputs, outputs)
#'     self$norm <- nn_utils_weight_norm$new("weight", dim = 1)
#'     self$norm$apply(self$linear)
#'   },
#'   forward = function(x) {
#'     self$norm$recompute(self$linear)
#'     self$linear(x)
#'   }
#' )
#' layer <- normalized_linear(3, 2)
#' names(layer$parameters)
#' layer(torch_ones(1, 3))
#' @export
nn_utils_weight_norm <- define_class(
  "nn_utils_weight_norm",
  inherit = NULL,
  public = list(
    name = NULL,
    dim = NULL,
    initialize = function(name, dim) {
      self$name <- if (missing(name)) "weight" else check_string(name)
      self$dim <- if (missing(dim)) 1 else dim %||% -1
      from_1_based(check_whole_number(self$dim, arg = "dim"), "dim")
    },
    compute_weight = function(module, name = NULL, dim = NULL) {
      normalized_weight(module, name %||% self$name, dim %||% self$dim)
    },
    apply = function(module, name = NULL, dim = NULL) {
      split_weight(module, name %||% self$name, dim %||% self$dim)
    },
    call = function(module) self$recompute(module),
    recompute = function(module) {
      weight <- self$compute_weight(module)
      module[[self$name]] <- weight
      invisible(module)
    },
    remove = function(module, name = NULL) join_weight(module, name %||% self$name)
  )
)

own_parameter <- function(module, name, remedy) {
  module_private(check_module(module))$parameters_[[name]] %||%
    value_error("`module` has no parameter `", name, "`. ", remedy)
}

# libtorch's number for `dim`, in which -1 stands for the whole tensor.
weight_norm_dim <- function(dim, weight) {
  if (weight$numel() == 0) value_error("The weight of `module` is empty, so it has no direction.")
  rank <- weight$ndim
  dim <- from_1_based(check_whole_number(dim, min = -max(rank, 1), max = rank), "dim")
  if (dim < -1) dim + rank else dim
}

weight_parts <- function(module, name) {
  lapply(c(g = "_g", v = "_v"), function(suffix) {
    own_parameter(module, paste0(check_string(name), suffix), "Call `$apply(module)` first.")
  })
}

normalized_weight <- function(module, name, dim) {
  parts <- weight_parts(module, name)
  dim <- weight_norm_dim(dim, parts$v)
  # The fused kernel trusts the shape of `g`.
  shape <- parts$v$shape
  wanted <- if (dim == -1) integer() else replace(shape, -(dim + 1), 1L)
  if (dim != -1 || parts$g$numel() != 1) {
    check_exact_shape(parts$g, wanted, paste0(name, "_g"), "to fit `dim`")
  }
  aten("_weight_norm", parts$v, parts$g, dim)
}

parameter_like <- function(value, like) nn_parameter(value$detach(), like$requires_grad)

split_weight <- function(module, name, dim) {
  weight <- own_parameter(module, check_string(name), "Name one that is not normalized yet.")
  lengths <- aten("norm_except_dim", weight, 2L, weight_norm_dim(dim, weight))
  module[[name]] <- NULL
  module[[paste0(name, "_g")]] <- parameter_like(lengths, weight)
  module[[paste0(name, "_v")]] <- parameter_like(weight, weight)
  module[[name]] <- normalized_weight(module, name, dim)
  invisible(module)
}

join_weight <- function(module, name) {
  parts <- weight_parts(module, name)
  # `$apply()` may have been given a `dim` of its own, which the shape of `g` tells.
  dim <- c(which(parts$g$shape != 1L), -1)[[1L]]
  module[[name]] <- parameter_like(normalized_weight(module, name, dim), parts$v)
  module[[paste0(name, "_g")]] <- NULL
  module[[paste0(name, "_v")]] <- NULL
  invisible(module)
}
