#' Make a dataset from tensors, or from a part of another
#'
#' @description
#' * `tensor_dataset()` makes a dataset from tensors whose first dimension runs over the items. Item
#'   `i` is a list with slice `i` of each tensor.
#' * `dataset_subset()` makes a dataset from some items of another. Its item `i` is item
#'   `indices[i]` of `dataset`. Use it to split data into a training set and a validation set.
#'
#' Neither copies the data.
#'
#' @details
#' For a tensor dataset `ds`, `ds[i]` gives a batch. It keeps the first dimension, and `i` may have
#' several positions. `ds[[i]]` gives one item, without that dimension. `ds$tensors` is the list of
#' the tensors.
#'
#' Positions count from 1. A negative `i` counts from the end, so `ds[-1]` is the last item.
#'
#' @param ... Tensors whose first dimensions have the same size. If you name them, each item and
#'   each batch has those names.
#' @param dataset A [dataset()] that is read by position.
#' @param indices Positions in `dataset`, from 1, as a vector or a tensor. They may repeat.
#' @return A dataset, to give to [dataloader()]. The tensors in its items keep their dtype.
#' @examplesIf torch_is_installed()
#' ds <- tensor_dataset(
#'   x = torch_tensor(as.matrix(iris[1:4])),
#'   y = torch_tensor(as.integer(iris$Species))
#' )
#' length(ds)
#' ds[[1]]
#' ds[1:2]$x
#'
#' held_out <- sample(length(ds), 30)
#' validation <- dataset_subset(ds, held_out)
#' training <- dataset_subset(ds, setdiff(seq_along(ds), held_out))
#' c(length(training), length(validation))
#' @seealso [dataset()] for data that must be read or prepared item by item.
#' @concept data
#' @export
tensor_dataset <- dataset(
  "tensor_dataset",
  initialize = function(...) {
    self$tensors <- check_dataset_tensors(rlang::list2(...))
  },
  .getitem = function(index) dataset_rows(self, index, drop = TRUE),
  .getbatch = function(index) dataset_rows(self, index, drop = FALSE),
  .length = function() tensor_fact(.subset2(self, "tensors")[[1L]], "shape")[[1L]]
)

dataset_rows <- function(dataset, index, drop) {
  offsets <- resolve_positions(index, .subset2(dataset, ".length")(), "index") - 1L
  dim(offsets) <- NULL
  tensors <- .subset2(dataset, "tensors")
  if (drop && length(offsets) == 1L) {
    lapply(tensors, function(x) aten("select.int", x, 0L, offsets))
  } else {
    .Call(ffi_select_rows, tensors, offsets)
  }
}

check_dataset_tensors <- function(tensors) {
  if (length(tensors) == 0L) value_error("`...` is empty. Give at least one tensor.")
  labels <- rlang::names2(tensors)
  labels[labels == ""] <- paste0("..", which(labels == ""))
  for (i in seq_along(tensors)) {
    shape <- check_tensor(tensors[[i]], labels[[i]])$shape
    if (length(shape) == 0L) {
      value_error("`", labels[[i]], "` has no dimensions. Its first one must run over the items.")
    }
    if (shape[[1L]] != tensors[[1L]]$shape[[1L]]) {
      value_error(
        "`", labels[[i]], "` has ", shape[[1L]], " items but `", labels[[1L]], "` has ",
        tensors[[1L]]$shape[[1L]], ". The first dimensions must have the same size."
      )
    }
  }
  tensors
}

#' @rdname tensor_dataset
#' @export
dataset_subset <- dataset(
  "dataset_subset",
  initialize = function(dataset, indices) {
    if (!inherits(dataset, "dataset")) wrong_dataset(dataset, "a dataset that is read by position")
    self$dataset <- dataset
    self$indices <- check_subset_indices(indices, dataset)
    # Loaders and dependents take the presence of `.getbatch` to mean that it works.
    if (is.null(dataset$.getbatch) && is_entry_stub(self$.getbatch)) rm(".getbatch", envir = self)
    class(self) <- unique(c(paste0(setdiff(class(dataset), "R6"), "_subset"), class(self)))
  },
  .getitem = function(index) {
    .subset2(self, "dataset")$.getitem(parent_positions(.subset2(self, "indices"), index))
  },
  .getbatch = function(index) {
    .subset2(self, "dataset")$.getbatch(parent_positions(.subset2(self, "indices"), index))
  },
  .length = function() length(.subset2(self, "indices"))
)

parent_positions <- function(indices, index) {
  as.integer(indices[resolve_positions(index, length(indices), "index")])
}

check_subset_indices <- function(indices, dataset) {
  positions <- as_positions(indices, "indices")
  size <- tryCatch(length(dataset), not_implemented_error = function(error) NA)
  outside <- which(positions < 1L | positions > size)
  if (length(outside) > 0L) {
    index_error(
      "`indices` has ", positions[[outside[[1L]]]], ", but the dataset's positions run from 1",
      if (!is.na(size)) paste(" to", size), "."
    )
  }
  if (is.numeric(indices)) indices else positions
}

wrong_dataset <- function(dataset, wanted) {
  if (inherits(dataset, c("dataset_generator", "iterable_dataset_generator"))) {
    type_error("`dataset` is a dataset generator. Call it to make a dataset.")
  }
  wrong_type(dataset, "dataset", paste0(wanted, " (see `dataset()` and `tensor_dataset()`)"))
}
