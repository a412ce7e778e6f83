#' Choose the order of a loader's items
#'
#' @description
#' A sampler gives a [dataloader()] the positions of the items to fetch. A random sampler draws anew
#' for each pass.
#'
#' * `torch_sequential_sampler()` takes every item in the dataset's order. A loader does that by
#'   default.
#' * `torch_random_sampler()` takes the items in a random order, as `shuffle = TRUE` does. With its
#'   other arguments it draws like [base::sample()].
#' * `torch_subset_random_sampler()` takes only the items at `indices`, in a random order.
#' * `torch_batch_sampler()` groups the positions from another sampler into batches. Give it to a
#'   loader as `batch_sampler`. Give the other three as `sampler`.
#'
#' @param data_source A dataset that is read by position.
#' @param replacement If `TRUE`, each draw is independent, so an item may come several times or not
#'   at all. If `FALSE`, every item comes once before any is repeated.
#' @param num_samples The number of items in a pass. `NULL` means the length of the dataset.
#' @param generator A [torch_generator()] to draw from. With `NULL`, the draws follow
#'   [torch_manual_seed()].
#' @param indices Positions in the dataset, from 1.
#' @param sampler A sampler that gives one position at a time.
#' @param batch_size The number of positions in a batch.
#' @param drop_last If `TRUE`, the last batch is left out when it is smaller than `batch_size`.
#' @return A sampler. It gives integer positions, from 1. Its `length()` is the number of positions
#'   in a pass, or for a batch sampler the number of batches.
#' @examplesIf torch_is_installed()
#' ds <- tensor_dataset(x = torch_tensor(c(10, 20, 30, 40, 50)))
#' positions <- function(sampler) unlist(coro::collect(sampler))
#'
#' positions(torch_sequential_sampler(ds))
#' positions(torch_random_sampler(ds))
#' positions(torch_random_sampler(ds, replacement = TRUE, num_samples = 8))
#' positions(torch_subset_random_sampler(c(1, 3, 5)))
#'
#' pairs <- torch_batch_sampler(torch_sequential_sampler(ds), 2, drop_last = TRUE)
#' coro::loop(for (batch in dataloader(ds, batch_sampler = pairs)) print(as_array(batch$x)))
#' @seealso [torch_weighted_random_sampler()], [torch_distributed_sampler()], and [sampler()] to
#'   write your own.
#' @concept data
#' @export
torch_random_sampler <- sampler(
  "utils_sampler_random",
  initialize = function(data_source, replacement = FALSE, num_samples = NULL, generator = NULL) {
    self$data_source <- check_data_source(data_source)
    self$replacement <- check_flag(replacement)
    self$num_samples <- if (!is.null(num_samples)) check_sample_count(num_samples)
    self$generator <- check_generator(generator)
  },
  .iter = function() {
    size <- checked_length(self$data_source)
    count <- self$num_samples %||% size
    if (size == 0L && count > 0L) value_error("`data_source` has no items to draw from.")
    order_iterator(if (isTRUE(self$replacement) && size > 0L) {
      positions <- aten("empty.memory_format", count, dtype = "int64", device = "cpu")
      as.integer(aten("random_.to", positions, size, generator = self$generator)) + 1L
    } else if (count == size) {
      shuffled_positions(size, self$generator)
    } else {
      rounds <- lapply(rep(size, ceiling(count / size)), shuffled_positions, self$generator)
      unlist(rounds)[seq_len(count)]
    })
  },
  .length = function() {
    .subset2(self, "num_samples") %||% checked_length(.subset2(self, "data_source"))
  }
)

# On the CPU whatever the default device is, so that a seed gives one order everywhere.
shuffled_positions <- function(size, generator) {
  order <- if (is.null(generator)) {
    torch_randperm(size, device = "cpu")
  } else {
    aten("randperm.generator", size, generator = generator, dtype = "int64", device = "cpu")
  }
  as.integer(order) + 1L
}

check_data_source <- function(data_source) {
  if (!inherits(data_source, "dataset")) {
    wrong_type(data_source, "data_source", "a dataset that is read by position")
  }
  data_source
}

check_sample_count <- function(num_samples) {
  as.integer(check_whole_number(num_samples, min = 1, max = .Machine$integer.max))
}

check_generator <- function(generator) {
  if (!is.null(generator) && !inherits(generator, "torch_generator")) {
    wrong_type(generator, "generator", "a `torch_generator()` or NULL")
  }
  generator
}

#' @rdname torch_random_sampler
#' @export
torch_sequential_sampler <- sampler(
  "utils_sampler_sequential",
  initialize = function(data_source) self$data_source <- check_data_source(data_source),
  .iter = function() order_iterator(seq_len(checked_length(self$data_source))),
  .length = function() checked_length(.subset2(self, "data_source"))
)

#' @rdname torch_random_sampler
#' @export
torch_subset_random_sampler <- sampler(
  "utils_sampler_subset_random",
  initialize = function(indices, generator = NULL) {
    self$indices <- as.vector(as_positions(indices, "indices"))
    if (any(self$indices < 1L)) {
      index_error("`indices` holds ", min(self$indices), ", but positions start at 1.")
    }
    self$generator <- check_generator(generator)
  },
  .iter = function() {
    order_iterator(self$indices[shuffled_positions(length(self$indices), self$generator)])
  },
  .length = function() length(.subset2(self, "indices"))
)

#' @rdname torch_random_sampler
#' @export
torch_batch_sampler <- sampler(
  "utils_sampler_batch",
  initialize = function(sampler, batch_size, drop_last) {
    if (!inherits(sampler, "utils_sampler")) wrong_type(sampler, "sampler", "a sampler")
    self$sampler <- sampler
    self$batch_size <- check_whole_number(batch_size, min = 1)
    self$drop_last <- check_flag(drop_last)
  },
  .iter = function() {
    next_index <- start_iterator(self$sampler)
    order <- attr(next_index, "torch_order", exact = TRUE)
    if (is.null(order)) {
      map_iterator(chunk_iterator(next_index, self$batch_size, self$drop_last), sampled_positions)
    } else {
      slice_iterator(order, self$batch_size, self$drop_last)
    }
  },
  .length = function() {
    items <- length(.subset2(self, "sampler"))
    count_batches(items, .subset2(self, "batch_size"), .subset2(self, "drop_last"))
  }
)

count_batches <- function(items, batch_size, drop_last) {
  as.integer(if (drop_last) items %/% batch_size else ceiling(items / batch_size))
}

sampled_positions <- function(index) {
  index <- if (is.list(index)) lapply(index, as_positions, "sampler") else index
  positions <- as_positions(index, "sampler")
  if (length(positions) == 0L) {
    value_error("`sampler` gave no positions. It must end with `coro::exhausted()`.")
  }
  if (min(positions) < 1L) {
    index_error(
      "`sampler` gave ", min(positions), ", but positions start at 1. ",
      "Add 1 to the values of `torch_randperm()`."
    )
  }
  positions
}
