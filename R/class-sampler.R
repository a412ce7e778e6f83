Sampler <- define_class(
  "utils_sampler",
  inherit = NULL,
  public = list(
    initialize = function(data_source = NULL) {
      self$data_source <- data_source
    },
    .iter = function() {
      not_implemented_error("This sampler has no `.iter()` method. Define one in `sampler()`.")
    },
    .length = function() NA_integer_
  )
)

#' Define a sampler
#'
#' A sampler tells a [dataloader()] which items to fetch, in what order. Its `.iter()` method
#' returns a function that gives the next position (from 1) at each call, and [coro::exhausted()]
#' after the last. A sampler used as `batch_sampler` gives a vector of positions at each call.
#' `.length()` is the number of calls that give positions, and `NA` unless defined.
#'
#' @param name A class name for the sampler, or `NULL`.
#' @param inherit A sampler generator to extend.
#' @inheritParams optimizer
#' @return A function with the arguments of the `initialize` method, which makes a sampler. The
#'   default method keeps its one argument as the field `data_source`.
#' @examplesIf torch_is_installed()
#' backwards <- sampler(
#'   "backwards",
#'   .iter = function() coro::as_iterator(rev(seq_along(self$data_source))),
#'   .length = function() length(self$data_source)
#' )
#' ds <- tensor_dataset(torch_tensor(1:4))
#' coro::collect(dataloader(ds, batch_size = 2, sampler = backwards(ds)))
#' @export
sampler <- function(name = NULL, inherit = Sampler, ..., private = NULL, active = NULL,
                    parent_env = parent.frame()) {
  parent <- parent_class(inherit, "Sampler")
  class <- define_class(name, parent, rlang::list2(...), private, active, parent_env)
  structure(class_constructor(class), class = c(name, "torch_sampler"), Sampler = class)
}

#' @export
length.utils_sampler <- function(x) checked_length(x, unknown_ok = TRUE)

#' @exportS3Method coro::as_iterator
as_iterator.utils_sampler <- function(x) start_iterator(x)

#' @export
format.utils_sampler <- function(x, ...) format_members(x, ...)

#' @export
print.torch_sampler <- function(x, ...) print_constructor(x, "Sampler", "sampler")
