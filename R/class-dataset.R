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
#' @description
#' A dataset tells a [dataloader()] how to get the items of your data. An item is one observation.
#' It is a tensor, an R vector or array, or a list of these, such as `list(x = , y = )`.
#'
#' `dataset()` defines a class of datasets whose items are read by position. It returns a generator.
#' Call the generator to make a dataset.
#'
#' @section The methods to write:
#' * `initialize(...)` takes the generator's arguments, and stores what the other methods need in
#'   `self`.
#' * `.length()` returns the number of items. `NA` or `NULL` means that it is not known.
#' * `.getitem(i)` returns item `i`. Positions count from 1.
#' * `.getbatch(indices)` returns the items at several positions, already joined as one batch. This
#'   is usually much faster than one call for each item.
#'
#' Write `.getitem()`, `.getbatch()` or both. A loader uses `.getbatch()` if there is one.
#'
#' @section Using a dataset:
#' * `length(ds)` calls `.length()`.
#' * `ds[i]` calls `.getbatch()` if there is one, and otherwise `.getitem()`.
#' * `ds[[i]]` always calls `.getitem()`.
#' * `ds$state_dict()` gives a named list of the fields that are tensors. `ds$load_state_dict()`
#'   assigns copies of the tensors in such a list to the fields.
#'
#' @param name A class name for the datasets, or `NULL`.
#' @param inherit A generator from `dataset()`, whose methods and fields this class takes over. A
#'   method reaches the one that it replaces through `super`.
#' @param ... The methods and fields of the class, each with a name. A method reaches the object as
#'   `self`.
#' @param private A named list of methods and fields that only the methods can reach, through
#'   `private`.
#' @param active A named list of functions. Each is called when the field of its name is read or
#'   assigned.
#' @param parent_env The environment in which the methods look for other variables.
#' @return A generator: a function that takes the arguments of `initialize` and returns a dataset.
#' @examplesIf torch_is_installed()
#' cars_dataset <- dataset(
#'   "cars_dataset",
#'   initialize = function(table) self$table <- table,
#'   .getitem = function(i) list(x = self$table$speed[i], y = self$table$dist[i]),
#'   .length = function() nrow(self$table)
#' )
#' ds <- cars_dataset(cars)
#' length(ds)
#' ds[3]
#'
#' # A loader joins the items and makes tensors of them
#' coro::collect(dataloader(ds, batch_size = 3), n = 1)
#'
#' # The same data, read a whole batch at a time
#' faster_dataset <- dataset(
#'   inherit = cars_dataset,
#'   .getbatch = function(indices) as.list(self$table[indices, ])
#' )
#' faster_dataset(cars)[1:3]
#' @seealso [tensor_dataset()] for data that is already in tensors, [iterable_dataset()] for a
#'   stream, and `vignette("data", package = "torch")`.
#' @concept data
#' @export
dataset <- function(name = NULL, inherit = Dataset, ..., private = NULL, active = NULL,
                    parent_env = parent.frame()) {
  parent <- parent_class(inherit, "Dataset")
  class <- define_class(name, parent, rlang::list2(...), private, active, parent_env)
  structure(class_constructor(class), class = "dataset_generator", Dataset = class)
}

#' Define a dataset that is read in order
#'
#' `iterable_dataset()` defines a class of datasets whose items come one after another and have no
#' positions. Use it for a stream, such as the lines of a large file or data that you simulate. A
#' [dataloader()] puts the items in batches as they come. It cannot shuffle them, and takes no
#' sampler.
#'
#' @section The methods to write:
#' * `initialize(...)` takes the generator's arguments, and stores what the other methods need in
#'   `self`.
#' * `.iter()` is called at the start of each pass, and returns a function with no arguments. Each
#'   call of that function returns the next item. After the last item, it returns
#'   [coro::exhausted()].
#' * `.length()` returns the number of items. You may leave it out, and `length()` is then `NA`. A
#'   result of `NA` or `NULL` also means that the length is not known.
#'
#' @inheritParams dataset
#' @param inherit A generator from `iterable_dataset()`, whose methods and fields this class takes
#'   over.
#' @return A generator: a function that takes the arguments of `initialize` and returns a dataset.
#' @examplesIf torch_is_installed()
#' countdown <- iterable_dataset(
#'   "countdown",
#'   initialize = function(from) self$from <- from,
#'   .iter = function() {
#'     left <- self$from + 1
#'     function() {
#'       left <<- left - 1
#'       if (left > 0) left else coro::exhausted()
#'     }
#'   }
#' )
#' coro::collect(dataloader(countdown(5), batch_size = 3))
#' @seealso [dataset()] for data that can be read by position.
#' @concept data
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
