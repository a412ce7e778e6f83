# The samplers that dataloader() makes for itself.

sequential_sampler <- sampler(
  "utils_sampler_sequential",
  .iter = function() order_iterator(seq_len(checked_length(self$data_source))),
  .length = function() checked_length(.subset2(self, "data_source"))
)

random_sampler <- sampler(
  "utils_sampler_random",
  .iter = function() {
    # On the CPU whatever the default device is, so that a seed gives one order everywhere.
    order <- torch_randperm(checked_length(self$data_source), device = "cpu")
    order_iterator(as.integer(order) + 1L)
  },
  .length = function() checked_length(.subset2(self, "data_source"))
)

batching_sampler <- sampler(
  "utils_sampler_batch",
  initialize = function(sampler, batch_size, drop_last) {
    self$sampler <- sampler
    self$batch_size <- batch_size
    self$drop_last <- drop_last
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
