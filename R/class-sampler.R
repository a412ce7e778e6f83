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
#' A sampler tells a [dataloader()] which items to fetch, and in what order. `sampler()` defines a
#' class of samplers and returns a generator. Call the generator to make a sampler.
#'
#' @section The methods to write:
#' * `.iter()` is called at the start of each pass, and returns a function with no arguments. Each
#'   call of that function returns the next position, from 1. After the last one, it returns
#'   [coro::exhausted()]. [coro::as_iterator()] makes such a function from a vector.
#' * `.length()` returns the number of positions in a pass. If you leave it out, `length()` is `NA`.
#' * `initialize(...)` takes the generator's arguments. If you leave it out, the generator takes one
#'   argument and stores it as `self$data_source`.
#'
#' A sampler for a loader's `batch_sampler` returns a vector of positions at each call. Its
#' `.length()` is the number of batches.
#'
#' @inheritParams dataset
#' @param name A class name for the samplers, or `NULL`.
#' @param inherit A generator from `sampler()`, whose methods and fields this class takes over.
#' @return A generator: a function that takes the arguments of `initialize` and returns a sampler.
#' @examplesIf torch_is_installed()
#' backwards <- sampler(
#'   "backwards",
#'   .iter = function() coro::as_iterator(rev(seq_along(self$data_source))),
#'   .length = function() length(self$data_source)
#' )
#' ds <- tensor_dataset(x = torch_tensor(c(10, 20, 30, 40)))
#' loader <- dataloader(ds, batch_size = 2, sampler = backwards(ds))
#' coro::loop(for (batch in loader) print(as_array(batch$x)))
#' @seealso [torch_random_sampler()] for the samplers that come with torch.
#' @concept data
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
