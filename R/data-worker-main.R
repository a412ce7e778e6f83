# What runs inside a worker process: it answers requests until its loader's process closes the pipe.

serve_loader <- function() {
  setup <- readRDS("setup.rds")
  .Call(ffi_exit_with_parent, enc2native(setup$shared))
  is_shared <- .Call(ffi_folder_claim, enc2native(setup$shared))
  if (is_shared) on.exit(unlink(setup$shared, recursive = TRUE))
  state <- new.env(parent = emptyenv())
  state$folders <- c(setup$scratch, if (is_shared) setup$shared)
  requests <- file("stdin", "r")
  replies <- processx::conn_create_fd(3L)
  post_message(list(value = state$folders), replies, setup$scratch, "reply", 0L)
  while (length(line <- readLines(requests, 1L)) > 0L) {
    request <- announced_message(line, state$folders, "request")
    reply <- outcome_of({
      task <- take_message(request$path)
      worker_tasks[[task$name]](state, task)
    })
    post <- function(reply) post_message(reply, replies, state$folders, "reply", request$number)
    tryCatch(post(reply), error = function(error) post(list(error = error)))
  }
}

# The `value` of `code` or its `error`, and the warnings and messages that it `signalled`.
outcome_of <- function(code) {
  signalled <- list()
  keep <- function(condition, restart) {
    signalled[[length(signalled) + 1L]] <<- condition
    tryInvokeRestart(restart)
  }
  outcome <- tryCatch(
    withCallingHandlers(
      list(value = code),
      warning = function(condition) keep(condition, "muffleWarning"),
      message = function(condition) keep(condition, "muffleMessage")
    ),
    error = function(error) list(error = error)
  )
  c(outcome, list(signalled = signalled))
}

# What a worker must share with its loader's process to make the same batches.
session_settings <- function() {
  list(
    directory = getwd(), libraries = .libPaths(), rng_kind = RNGkind(),
    options = options()[startsWith(names(options()), "torch.")],
    default_dtype = dtype_name(torch_get_default_dtype())
  )
}

adopt_settings <- function(settings) {
  if (!is.null(settings$directory)) setwd(settings$directory)
  .libPaths(settings$libraries)
  suppressWarnings(do.call(RNGkind, as.list(settings$rng_kind)))
  options(lapply(session_settings()$options, function(value) NULL))
  options(settings$options)
  torch_set_default_dtype(as_dtype(settings$default_dtype))
  torch_set_num_threads(1L)
  # LLVM's OpenMP notes itself in shared memory, and removes the note only at an orderly exit.
  unlink(Sys.glob(sprintf("/dev/shm/__KMP_REGISTERED_LIB_%d_*", Sys.getpid())))
}

attach_worker_package <- function(package) {
  tryCatch(
    suppressPackageStartupMessages(
      library(package, character.only = TRUE, warn.conflicts = FALSE)
    ),
    error = function(error) {
      value_error(
        "A worker cannot attach \"", package, "\": ", conditionMessage(error),
        ". Install it, or remove it from `worker_packages`."
      )
    }
  )
}

seed_generators <- function(seed) {
  set.seed(seed)
  torch_manual_seed(seed)
}

worker_tasks <- list(
  load = function(state, task) {
    adopt_settings(task$settings)
    for (package in c("torch", task$packages)) attach_worker_package(package)
    for (namespace in task$namespaces) requireNamespace(namespace, quietly = TRUE)
    state$is_large <- file.size(task$path) > 2^25
    state$loader <- read_message(task$path)
    list2env(state$loader$globals, globalenv())
    NULL
  },
  begin = function(state, task) {
    loader <- state$loader
    seed_generators(task$seed)
    if (!is.null(loader$worker_init_fn)) loader$worker_init_fn(task$id)
    is_stream <- inherits(loader$dataset, "iterable_dataset")
    state$fetch <- if (is_stream) stream_batch_iterator(loader) else batch_fetcher(loader)
    NULL
  },
  fetch = function(state, task) {
    if (!is.null(task$seed)) seed_generators(task$seed)
    if (is.null(task$positions)) state$fetch() else state$fetch(task$positions)
  },
  rank = function(state, task) run_rank(task),
  end = function(state, task) {
    unlink(list.files(state$folders, "^reply-", full.names = TRUE))
    rm(list = intersect(names(state$loader$globals), names(globalenv())), envir = globalenv())
    state$loader <- state$fetch <- NULL
    if (isTRUE(state$is_large)) collect_garbage(full = TRUE)
    NULL
  }
)
