Dataset <- define_class(
  "dataset",
  inherit = NULL,
  public = list(
    .getitem = function(index) {
      not_implemented_error(
        "This dataset has no `.getitem()` method. Define one in `dataset()`",
        if (!is.null(self$.getbatch)) ", or reach `.getbatch()` with `[`", "."
      )
    },
    .length = function() {
      not_implemented_error("This dataset has no `.length()` method. Define one in `dataset()`.")
    },
    state_dict = function() {
      stored <- Filter(function(name) !bindingIsActive(name, self), ls(self, all.names = TRUE))
      Filter(is_torch_tensor, mget(stored, envir = self))
    },
    load_state_dict = function(state_dict, ..., .refer_to_state_dict = FALSE) {
      if (!is.list(state_dict) || (length(state_dict) > 0L && !rlang::is_named(state_dict))) {
        wrong_type(state_dict, "state_dict", "a named list of tensors")
      }
      for (name in names(state_dict)) check_tensor(state_dict[[name]], paste0("state_dict$", name))
      check_flag(.refer_to_state_dict)
      list2env(if (.refer_to_state_dict) state_dict else snapshot_state(state_dict), envir = self)
      invisible(self)
    }
  )
)

IterableDataset <- define_class(
  "iterable_dataset",
  inherit = NULL,
  public = list(
    .iter = function() {
      not_implemented_error(
        "This dataset has no `.iter()` method. Define one in `iterable_dataset()`."
      )
    },
    .length = function() NA_integer_
  )
)

#' Define a dataset
#'
#' A dataset gives a [dataloader()] its items. An item is a tensor, an R vector or array, or a list
#' of those.
#'
#' A `dataset()` is read by position. It defines `.length()` and one or both of `.getitem(i)`, which
#' returns item `i`, and `.getbatch(indices)`, which returns several items as one batch and is
#' usually much faster. `ds[i]` and loaders use `.getbatch()` if there is one; `ds[[i]]` uses
#' `.getitem()`. `state_dict()` and `load_state_dict()` read and assign the fields that are tensors.
#'
#' An `iterable_dataset()` is read in order. Its `.iter()` returns a function that gives the next
#' item at each call and [coro::exhausted()] after the last. Its `.length()` is `NA` unless defined.
#' A `.length()` of `NA` or `NULL` means that the length is unknown.
#'
#' @param name A class name for the dataset, or `NULL`.
#' @param inherit A generator of the same kind to extend.
#' @inheritParams optimizer
#' @return A function with the arguments of the `initialize` method, which makes a dataset.
#' @seealso [tensor_dataset()] for data that is already in tensors.
#' @examplesIf torch_is_installed()
#' cars_dataset <- dataset(
#'   "cars_dataset",
#'   initialize = function(cars) self$cars <- cars,
#'   .getitem = function(i) list(x = self$cars$speed[i], y = self$cars$dist[i]),
#'   .length = function() nrow(self$cars)
#' )
#' cars_dataset(cars)[3]
#'
#' countdown <- iterable_dataset("countdown", .iter = function() coro::as_iterator(5:1))
#' coro::collect(dataloader(countdown(), batch_size = 3))
#' @export
dataset <- function(name = NULL, inherit = Dataset, ..., private = NULL, active = NULL,
                    parent_env = parent.frame()) {
  parent <- parent_class(inherit, "Dataset")
  class <- define_class(name, parent, rlang::list2(...), private, active, parent_env)
  structure(class_constructor(class), class = "dataset_generator", Dataset = class)
}

#' @rdname dataset
#' @export
iterable_dataset <- function(name, inherit = IterableDataset, ..., private = NULL, active = NULL,
                             parent_env = parent.frame()) {
  parent <- parent_class(inherit, "IterableDataset")
  class <- define_class(
    if (!missing(name)) name, parent, rlang::list2(...), private, active, parent_env
  )
  structure(class_constructor(class), class = "iterable_dataset_generator", IterableDataset = class)
}

# Positions as an integer vector, from numbers, a list of numbers or a tensor.
as_positions <- function(index, arg) {
  if (is.integer(index) && !is.object(index) && !anyNA(index)) {
    return(index)
  }
  positions <- if (is_torch_tensor(index)) as_array(index) else index
  if (is.list(positions)) positions <- unlist(positions, use.names = FALSE) %||% integer()
  if (!is.numeric(positions)) {
    wrong_type(positions, arg, paste0("numeric", if (is.logical(positions)) " (see `which()`)"))
  }
  invalid <- is.na(positions) | abs(positions) > .Machine$integer.max
  if (any(invalid)) {
    index_error("`", arg, "` must hold positions, but has ", format(positions[invalid][[1L]]), ".")
  }
  as.integer(positions)
}

# Positions from 1 to `size`, of which negative ones count from the end.
resolve_positions <- function(index, size, arg) {
  index <- as_positions(index, arg)
  outside <- index == 0L | abs(index) > size
  if (any(outside)) {
    index_error(
      "`", arg, "` has ", index[outside][[1L]], ", but the dataset's positions run from 1 to ",
      size, "."
    )
  }
  index + (index < 0L) * (size + 1L)
}

# The result of an object's `.length()`, checked. Only streams may leave it unknown.
checked_length <- function(x, unknown_ok = FALSE) {
  size <- .subset2(x, ".length")()
  if (unknown_ok && (is.null(size) || is.atomic(size) && length(size) == 1L && is.na(size))) {
    return(NA_integer_)
  }
  check_number(size, min = 0, max = 2^52, arg = ".length()")
  if (size <= .Machine$integer.max) as.integer(size) else trunc(size)
}

# A fresh iterator from an object's `.iter()`.
start_iterator <- function(x) {
  iterator <- x$.iter()
  if (is.null(iterator) || is.symbol(iterator) || is_torch_tensor(iterator)) {
    wrong_type(iterator, ".iter()", "a function that returns the next item at each call")
  }
  coro::as_iterator(iterator)
}

#' @export
length.dataset <- function(x) checked_length(x, unknown_ok = TRUE)

#' @export
length.iterable_dataset <- function(x) checked_length(x, unknown_ok = TRUE)

#' @export
`[.dataset` <- function(x, i) {
  i <- if (missing(i)) seq_len(checked_length(x)) else as_positions(i, "i")
  .getbatch <- .subset2(x, ".getbatch")
  if (is.null(.getbatch)) x$.getitem(i) else .getbatch(i)
}

#' @export
`[[.dataset` <- function(x, i, ...) {
  if (is.character(i)) {
    return(.subset2(x, i))
  }
  i <- as_positions(i, "i")
  if (length(i) != 1L) wrong_value(i, "i", "one position (use `[` for several)")
  x$.getitem(i)
}

#' @exportS3Method coro::as_iterator
as_iterator.iterable_dataset <- function(x) start_iterator(x)

#' @export
format.dataset <- function(x, ...) format_members(x, ...)

#' @export
format.iterable_dataset <- function(x, ...) format_members(x, ...)

#' @export
print.dataset_generator <- function(x, ...) print_constructor(x, "Dataset", "dataset")

#' @export
print.iterable_dataset_generator <- function(x, ...) {
  print_constructor(x, "IterableDataset", "iterable dataset")
}
