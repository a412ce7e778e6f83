#' Weight normalization that you update yourself
#'
#' @description
#' `nn_utils_weight_norm` replaces a module's parameter by a length `g` and a direction `v`, which
#' are learned apart. Each row of the weight is then `g * v / sqrt(sum(v^2))`. For a parameter
#' called `weight`, the two new ones are `weight_g` and `weight_v`.
#'
#' The weight itself becomes a plain field, which does not follow the two when they change. **Call
#' `$recompute(module)` before each use of the module**, as in the example. In new code, prefer
#' [nn_utils_parametrized_weight_norm()], which needs no such call.
#'
#' @section Methods:
#' `nn_utils_weight_norm$new(name, dim)` makes an object that remembers two settings:
#'
#' * `name` is the name of the parameter. If left out, it is `"weight"`.
#' * `dim` is a dimension, counted from 1. Each slice along it gets a length of its own. If left
#'   out, it is 1, which gives one length to each output. `NULL` or -1 gives one to the whole
#'   tensor.
#'
#' The object has these methods. In them, `NULL` stands for the setting that `$new()` was given.
#'
#' * `$apply(module, name = NULL, dim = NULL)` replaces the parameter by the two new ones. The
#'   weight keeps its value. Do this before you make an optimizer.
#' * `$compute_weight(module, name = NULL, dim = NULL)` returns the current weight, as a tensor with
#'   the shape and dtype of `v`. It changes nothing.
#' * `$recompute(module)` computes the weight and stores it in the module. `$call(module)` is
#'   another name for it.
#' * `$remove(module, name = NULL)` makes the current weight a parameter again, and drops the two.
#'
#' @format An R6 class.
#' @return `$new()` returns the object, and `$compute_weight()` a tensor. The other methods change
#'   `module` in place, and return it invisibly.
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
#'
#' # Back to an ordinary weight
#' layer$norm$remove(layer$linear)
#' names(layer$parameters)
#' @seealso [nn_utils_parametrized_weight_norm()]
#' @concept weights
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
