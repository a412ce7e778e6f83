# R's `for` takes only a real list, of a length fixed beforehand. So a pass over a loader is planned
# as a `count` and a function `fetch(i)` that gives the same batch whenever it is called.

#' Loop over batches with a plain `for`
#'
#' R's `for` cannot loop over a [dataloader()] directly. `enumerate()` makes that possible, as in
#' `for (b in enumerate(loader))`.
#'
#' It returns a list with a handle for each batch of one pass. A handle fetches its batch when you
#' first use it, and lets the previous batch go. So the loop holds only one batch at a time.
#'
#' [coro::loop()] is the other way to loop. It gives the batches themselves, and has none of the
#' limits below.
#'
#' @section Using a handle:
#' A handle `b` acts like its batch under `$`, `[[`, `[`, `length()`, `names()`, `dim()`,
#' `as.list()` and `lapply()`. You can also print it, convert it to R values, and use it in
#' arithmetic with R values.
#'
#' **`b[]` is the batch itself.** Use that to pass a whole batch, such as a bare tensor, to a module
#'   or a torch function. Assigning into a handle, as in `b$x <- 0`, also turns it into the batch.
#'
#' @section Random numbers:
#' A handle always gives the same batch, in whatever order you use the handles. For that,
#' `enumerate()` draws the order of the items at once. It also draws seeds for any random numbers
#' that the dataset takes from R or torch. So those numbers differ from the ones under
#' `coro::loop()`. An item must not depend on anything else that changes during the pass.
#'
#' @section Iterable datasets:
#' An iterable dataset is read only once. Its batches are copied to a temporary file of up to 4 GiB,
#' so that earlier handles keep working.
#'
#' If its length is known, the batches are read as you need them. If not, `enumerate()` first reads
#' it to the end. That fails if the batches outgrow the file, or if there are more than 100,000 of
#' them.
#'
#' @param x A loader from [dataloader()].
#' @param max_len The largest number of batches to take. Give it for a dataset or a sampler that
#'   never ends.
#' @param ... Arguments for methods.
#' @return A list with a handle for each batch.
#' @examplesIf torch_is_installed()
#' loader <- dataloader(tensor_dataset(x = torch_tensor(1:6)), batch_size = 2)
#' for (b in enumerate(loader)) print(as_array(b$x))
#'
#' # The first two batches only, each as a real list
#' for (b in enumerate(loader, max_len = 2)) print(class(b[]))
#' @concept data
#' @export
enumerate <- function(x, ...) UseMethod("enumerate")

#' @export
enumerate.default <- function(x, ...) wrong_type(x, "x", "a `dataloader()`")

#' @rdname enumerate
#' @export
enumerate.dataloader <- function(x, max_len = Inf, ...) {
  if (!identical(max_len, Inf)) check_whole_number(max_len, min = 0)
  plan <- if (!inherits(x$dataset, "iterable_dataset")) {
    plan_sampled_pass(x, max_len)
  } else if (is.na(length(x))) {
    plan_spooled_pass(x, max_len)
  } else {
    plan_streamed_pass(x, min(length(x), max_len))
  }
  batch_handles(plan$count, pinning(plan$fetch, x))
}

plan_sampled_pass <- function(loader, max_len) {
  declared <- length(loader)
  next_index <- start_iterator(index_sampler(loader))
  indices <- list()
  count <- read_ahead(next_index, min(declared, max_len, na.rm = TRUE), function(index, i) {
    indices[i] <<- list(index)
  })
  if (identical(count, declared) && count < max_len && !is_end(next_index())) {
    raise_warning(
      "The sampler has more than the ", count, " batches that its `.length()` allows for, and ",
      "`enumerate()` leaves the rest out. Correct `.length()`, or use `coro::loop()`.",
      class = "torch_length_mismatch"
    )
  }
  if (loader$num_workers > 0) {
    return(list(count = count, fetch = worker_batch_fetcher(loader, indices)))
  }
  fetch <- batch_fetcher(loader)
  with_batch_seed <- batch_seeder(count)
  list(count = count, fetch = function(i) with_batch_seed(i, fetch(indices[[i]])))
}

plan_spooled_pass <- function(loader, max_len, spool = batch_spool()) {
  count <- read_ahead(batch_iterator(loader), max_len, function(batch, i) {
    if (!spool$add(batch)) too_long_to_enumerate("is too large to read ahead")
  })
  list(count = count, fetch = spool$get)
}

plan_streamed_pass <- function(loader, count, spool = batch_spool()) {
  next_batch <- batch_iterator(loader)
  with_batch_seed <- batch_seeder(count)
  read <- 0L
  intact <- TRUE
  fetch <- function(i) {
    if (i <= read) {
      return(spool$get(i))
    }
    if (!intact) {
      runtime_error(
        "Batch ", i, " is out of reach, as reading batch ", read + 1L, " did not finish. ",
        "Call `enumerate()` again to start a new pass."
      )
    }
    while (read < i) {
      # An error or an interrupt loses items, which would shift every later batch.
      intact <<- FALSE
      batch <- with_batch_seed(read + 1L, next_batch())
      if (is_end(batch)) {
        value_error(
          "The dataset ended after ", read, " batches, but its `.length()` promised ", count,
          ". Correct `.length()`, or remove it."
        )
      }
      spool$add(batch)
      read <<- read + 1L
      intact <<- TRUE
    }
    batch
  }
  list(count = count, fetch = fetch)
}

# Passes up to `limit` values to `keep(value, i)` and returns how many there were.
read_ahead <- function(iterator, limit, keep, endless = 100000L) {
  count <- 0L
  while (count < limit && !is_end(value <- iterator())) {
    if (count == endless && is.infinite(limit)) {
      too_long_to_enumerate(paste("has more than", format(endless, big.mark = ","), "batches"))
    }
    count <- count + 1L
    keep(value, count)
  }
  count
}

too_long_to_enumerate <- function(problem) {
  value_error(
    "`x` has an unknown length and ", problem, ". Loop with `coro::loop(for (b in x) ...)`, ",
    "define `.length()`, or give `enumerate()` a smaller `max_len`."
  )
}

# Batches in a temporary file that goes when the handles do. `add()` says whether there was room.
batch_spool <- function(capacity = 4 * 2^30) {
  path <- tempfile("torch-batches-", tempdir(check = TRUE))
  reg.finalizer(environment(), remove_spool_file, onexit = TRUE)
  offsets <- numeric()
  size <- 0
  add <- function(batch) {
    if (size >= capacity) {
      return(FALSE)
    }
    bytes <- serialize(batch, NULL, xdr = FALSE)
    connection <- file(path, "ab")
    tryCatch(writeBin(bytes, connection), finally = close(connection))
    if (!isTRUE(file.size(path) == size + length(bytes))) {
      runtime_error("Cannot write a batch to ", path, ". Free some space, or use `coro::loop()`.")
    }
    offsets[[length(offsets) + 1L]] <<- size
    size <<- size + length(bytes)
    TRUE
  }
  get <- function(i) {
    if (i > length(offsets) || !file.exists(path)) {
      runtime_error(
        "Batch ", i, " of this iterable dataset is no longer stored. Use the handles in order, ",
        "and keep `b[]` instead of `b` if you need a batch later."
      )
    }
    connection <- file(path, "rb")
    on.exit(close(connection))
    seek(connection, offsets[[i]])
    unserialize(connection)
  }
  list(add = add, get = get)
}

remove_spool_file <- function(spool) unlink(spool$path)
