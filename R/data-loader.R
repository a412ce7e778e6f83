DataLoader <- define_class(
  "dataloader",
  inherit = NULL,
  public = list(
    .iter = function() {
      if (self$num_workers > 0) WorkerLoaderIterator$new(self) else DataLoaderIterator$new(self)
    },
    .length = function() loader_length(self)
  )
)

iterator_methods <- list(
  initialize = function(loader) private$next_batch <- pinning(batch_iterator(loader), loader),
  .next = function() private$next_batch()
)

DataLoaderIterator <- define_class(
  c("SingleProcessDataLoaderIter", "BaseDataLoaderIter"),
  inherit = NULL,
  cloneable = FALSE,
  public = iterator_methods,
  private = list(next_batch = NULL)
)

WorkerLoaderIterator <- define_class(
  c("MultiProcessingDataLoaderIter", "BaseDataLoaderIter"),
  inherit = NULL,
  cloneable = FALSE,
  public = iterator_methods,
  private = list(next_batch = NULL)
)

index_sampler <- function(loader) .subset2(loader, "batch_sampler") %||% loader$sampler

loader_length <- function(loader) {
  if (!inherits(.subset2(loader, "dataset"), "iterable_dataset")) {
    return(length(index_sampler(loader)))
  }
  count_batches(length(loader$dataset), loader$batch_size %||% 1L, loader$drop_last)
}

batch_iterator <- function(loader) {
  if (loader$num_workers > 0) {
    worker_batch_iterator(loader)
  } else if (inherits(loader$dataset, "iterable_dataset")) {
    stream_batch_iterator(loader)
  } else {
    map_iterator(start_iterator(index_sampler(loader)), batch_fetcher(loader))
  }
}

# A function from a sampler's value to the batch.
batch_fetcher <- function(loader) {
  dataset <- loader$dataset
  collate_fn <- loader$collate_fn
  batched <- !is.null(loader$batch_sampler)
  items_at <- item_fetcher(dataset)
  function(index) {
    positions <- sampled_positions(index)
    if (!batched || !is.null(.subset2(dataset, ".getbatch"))) {
      batch <- dataset[positions]
      return(if (is.null(collate_fn)) convert_batch(batch) else collate_fn(batch))
    }
    items <- items_at(positions)
    if (is.null(collate_fn)) collate(items, positions) else collate_fn(items)
  }
}

stream_batch_iterator <- function(loader) {
  next_item <- start_iterator(loader$dataset)
  collate_fn <- loader$collate_fn
  if (is.null(loader$batch_size)) {
    return(map_iterator(next_item, collate_fn %||% convert_batch))
  }
  seen <- 0
  map_iterator(chunk_iterator(next_item, loader$batch_size, loader$drop_last), function(items) {
    seen <<- seen + length(items)
    if (!is.null(collate_fn)) {
      return(collate_fn(items))
    }
    collate(items, format(seen - length(items) + seq_along(items), scientific = FALSE, trim = TRUE))
  })
}

# `fetch`, with its batches in page-locked memory if the loader asks for that and there is a GPU.
pinning <- function(fetch, loader) {
  force(fetch)
  if (!loader$pin_memory || !cuda_is_available()) {
    return(fetch)
  }
  pin <- function(x) {
    if (is_undefined_tensor(x) || x$device$type != "cpu" || layout_name(x) != "strided") {
      return(x)
    }
    aten("pin_memory", x)
  }
  function(...) rapply(list(fetch(...)), pin, "torch_tensor", how = "replace")[[1L]]
}

#' @rdname dataloader
#' @export
dataloader <- function(dataset, batch_size = 1, shuffle = FALSE, sampler = NULL,
                       batch_sampler = NULL, num_workers = 0, collate_fn = NULL,
                       pin_memory = FALSE, drop_last = FALSE, timeout = -1, worker_init_fn = NULL,
                       worker_globals = NULL, worker_packages = NULL) {
  if (!inherits(dataset, c("dataset", "iterable_dataset"))) wrong_dataset(dataset, "a dataset")
  if (!is.null(batch_size)) check_whole_number(batch_size, min = 1)
  check_flag(shuffle)
  check_sampler(sampler, dataset)
  check_sampler(batch_sampler, dataset)
  check_whole_number(num_workers, min = 0)
  if (!is.null(collate_fn)) check_function(collate_fn)
  check_flag(pin_memory)
  check_flag(drop_last)
  check_number(timeout)
  if (!is.null(worker_init_fn)) check_function(worker_init_fn)
  caller <- parent.frame()
  worker_global_values(worker_globals, caller)
  check_worker_packages(worker_packages)

  if (!inherits(dataset, "iterable_dataset")) {
    sampler <- sampler %||%
      (if (shuffle) torch_random_sampler else torch_sequential_sampler)(dataset)
    if (is.null(batch_sampler) && !is.null(batch_size)) {
      batch_sampler <- torch_batch_sampler(sampler, batch_size, drop_last)
    }
  }
  fields <- list(
    dataset = dataset, batch_size = batch_size, sampler = sampler, batch_sampler = batch_sampler,
    num_workers = num_workers, collate_fn = collate_fn, pin_memory = pin_memory,
    drop_last = drop_last, timeout = timeout, worker_init_fn = worker_init_fn,
    worker_globals = worker_globals, worker_packages = worker_packages
  )
  if (is.character(worker_globals)) fields$worker_globals_env <- caller
  list2env(fields, envir = DataLoader$new())
}

check_sampler <- function(x, dataset, arg = deparse(substitute(x))) {
  if (is.null(x)) {
    return(invisible(x))
  }
  if (inherits(x, "torch_sampler")) {
    type_error("`", arg, "` is a sampler generator. Call it to make a sampler.")
  }
  if (!inherits(x, "utils_sampler")) wrong_type(x, arg, "a sampler (see `sampler()`) or NULL")
  if (inherits(dataset, "iterable_dataset")) {
    value_error("An iterable dataset has no positions to sample. Leave `", arg, "` out.")
  }
  check_weight_count(x, dataset)
  invisible(x)
}

check_worker_packages <- function(packages) {
  if (!is.null(packages) && (!is.character(packages) || anyNA(packages))) {
    wrong_type(packages, "worker_packages", "the names of packages or NULL")
  }
}

# `worker_globals` as a named list.
worker_global_values <- function(globals, env) {
  if (is.character(globals) && !anyNA(globals) && all(nzchar(globals))) {
    absent <- globals[!vapply(globals, exists, NA, envir = env)]
    if (length(absent) > 0L) {
      value_error(
        "`worker_globals` names `", absent[[1L]], "`, but there is no such variable. ",
        "Define it first, or give a named list of values."
      )
    }
    return(mget(globals, envir = env, inherits = TRUE))
  }
  if (length(globals) > 0L && !(is.list(globals) && rlang::is_named(globals))) {
    wrong_type(globals, "worker_globals", "a named list, the names of variables, or NULL")
  }
  as.list(globals)
}

#' @rdname dataloader
#' @export
is_dataloader <- function(x) inherits(x, "dataloader")

#' @rdname dataloader_make_iter
#' @export
dataloader_make_iter <- function(dataloader) {
  if (!is_dataloader(dataloader)) wrong_type(dataloader, "dataloader", "a `dataloader()`")
  dataloader$.iter()
}

#' @rdname dataloader_make_iter
#' @export
dataloader_next <- function(iter, completed = NULL) {
  .next <- if (is.environment(iter)) .subset2(iter, ".next")
  if (!is.function(.next)) wrong_type(iter, "iter", "an iterator from `dataloader_make_iter()`")
  batch <- .next()
  if (is_end(batch)) completed else batch
}

#' @export
length.dataloader <- function(x) checked_length(x, unknown_ok = TRUE)

#' @exportS3Method coro::as_iterator
as_iterator.dataloader <- function(x) x$.iter()$.next

#' @export
format.dataloader <- function(x, ...) format_members(x, ...)
