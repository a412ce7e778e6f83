# Datasets and samplers from plain functions and values.

function_dataset <- dataset(
  "function_dataset",
  initialize = function(size, item = identity) {
    self$size <- size
    self$item <- item
  },
  .getitem = function(i) self$item(i),
  .length = function() self$size
)

stream_dataset <- iterable_dataset(
  "stream_dataset",
  initialize = function(size, item = identity, declared = NA) {
    self$size <- size
    self$item <- item
    self$declared <- declared
  },
  .iter = function() {
    i <- 0L
    function() {
      i <<- i + 1L
      if (i <= self$size) self$item(i) else coro::exhausted()
    }
  },
  .length = function() self$declared
)

listed_sampler <- sampler(
  "listed_sampler",
  .iter = function() coro::as_iterator(self$data_source),
  .length = function() length(self$data_source)
)

batch_values <- function(loader) map_tensors(coro::collect(loader), as_array)
