#' Run a function on several ranks of this machine
#'
#' `torch_distributed_launch()` starts `world_size` new R processes, called ranks, and calls `fn` in
#' each. It first joins them in a group, so `fn` need not call [torch_distributed_init()]. The ranks
#' connect only within this machine.
#'
#' It returns when `fn` has returned on every rank. No process is left behind, even if you interrupt
#' it or R is killed.
#'
#' @section What the ranks see:
#' Like the workers of a [dataloader()], the ranks get this session's packages, options and
#' settings. They also get a copy of the global variables that `fn` and `args` use.
#'
#' Each rank gets its own seed for both R's and torch's random numbers. The seeds are drawn from R's
#' generator, so [base::set.seed()] fixes them.
#'
#' What a rank prints appears in this session as it comes. Its warnings appear at the end.
#'
#' @section Failures:
#' When one rank fails, the others have up to 30 seconds to notice and end. You then get an error of
#' class `torch_distributed_error` for the failure that came first. Its field `rank` is the rank
#' that failed. If the cause was an R error, the field `parent` holds that error.
#'
#' @param fn The function to run. Inside it, [torch_distributed_rank()] gives the number of the
#'   rank, from 0.
#' @param world_size The number of processes.
#' @param args A list of arguments for `fn`. Every rank gets the same ones.
#' @inheritParams torch_distributed_init
#' @param threads The number of CPU threads for each rank. `NULL` divides this session's threads
#'   among the ranks.
#' @return An unnamed list with the value of `fn` on each rank. That of rank 0 comes first.
#' @examplesIf torch_is_installed() && torch_distributed_is_available()
#' # Each rank adds up one row, and all learn the total
#' add_up <- function(table) {
#'   own <- torch_tensor(table[torch_distributed_rank() + 1, ])$sum()
#'   c(own = own$item(), total = torch_distributed_all_reduce(own)$item())
#' }
#' torch_distributed_launch(add_up, world_size = 2, args = list(rbind(1:3, 4:6)))
#' @seealso [nn_distributed_data_parallel()] to train a model on the ranks, and
#'   `vignette("distributed", package = "torch")`.
#' @concept distributed training
#' @export
torch_distributed_launch <- function(fn, world_size, args = list(), backend = c("gloo", "nccl"),
                                     timeout = 600, threads = NULL) {
  check_function(fn)
  check_whole_number(world_size, 1, 1024)
  if (!is.list(args) || is.object(args)) wrong_type(args, "args", "a list of arguments for `fn`")
  backend <- check_choice(backend, distributed_backends)
  check_timeout(timeout)
  threads <- threads %||% max(torch_get_num_threads() %/% world_size, 1L)
  check_whole_number(threads, 1, 1024)
  require_backend(backend)
  if (backend == "nccl") require_cuda(world_size - 1L)

  # Served here, on a port that is taken before any rank is told of it.
  store <- .Call(ffi_store_serve, "127.0.0.1")
  on.exit(.Call(ffi_store_stop, store))
  pool <- start_pool(world_size)
  on.exit(stop_pool(pool), add = TRUE, after = FALSE)
  load_workers(pool$workers, list(fn = fn, args = args))
  seeds <- r_generators$draw(world_size)
  for (worker in pool$workers) {
    rank <- worker$id - 1L
    send_request(
      worker, "run",
      fn = run_rank,
      seed = seeds[[worker$id]], threads = threads, backend = backend, timeout = timeout,
      variables = list(
        RANK = rank, LOCAL_RANK = rank, WORLD_SIZE = world_size, LOCAL_WORLD_SIZE = world_size,
        MASTER_ADDR = "127.0.0.1", MASTER_PORT = as.character(attr(store, "port")),
        TORCHELASTIC_USE_AGENT_STORE = "True", GLOO_SOCKET_IFNAME = ""
      )
    )
  }
  values_of_ranks(await_ranks(pool$workers, grace = min(timeout, 30)))
}

# Runs in the rank's process, as a worker's task.
run_rank <- function(job, task) {
  do.call(Sys.setenv, task$variables)
  torch_set_num_threads(task$threads)
  seed_generators(task$seed)
  on.exit(torch_distributed_destroy())
  # The launcher sees for itself if a rank does not start.
  torch_distributed_init(task$backend, timeout = task$timeout, join_timeout = 1e6)
  # A worker would keep its messages until the end.
  withCallingHandlers(
    do.call(job$fn, job$args, quote = TRUE, envir = globalenv()),
    message = function(condition) {
      cat(conditionMessage(condition), if (!inherits(condition, "simpleMessage")) "\n", sep = "")
      tryInvokeRestart("muffleMessage")
    }
  )
}

# The ranks' outcomes, in the order in which they came. Some are missing if one is a failure.
await_ranks <- function(workers, grace) {
  outcomes <- list()
  deadline <- Inf
  on.exit(for (worker in workers) show_rank_output(worker, is_last = TRUE))
  running <- workers
  while (length(running) > 0L && proc.time()[["elapsed"]] < deadline) {
    events <- processx::poll(lapply(running, `[[`, "replies"), 200L)
    is_done <- unlist(events) != "timeout" & unlist(events) != "silent" |
      vapply(running, has_ended, NA)
    for (worker in workers) show_rank_output(worker)
    outcomes <- c(outcomes, lapply(running[is_done], rank_outcome))
    running <- running[!is_done]
    if (any(vapply(outcomes, is_failure, NA))) {
      deadline <- min(deadline, proc.time()[["elapsed"]] + grace)
    }
  }
  outcomes
}

rank_outcome <- function(worker) {
  # report_death() would take the last of the output for its own message.
  log_shown <- worker$log_shown
  outcome <- tryCatch(
    take_message(await_reply(worker, worker$sent)),
    torch_worker_died = function(error) {
      worker$log_shown <- log_shown
      list(ending = describe_exit(worker$process$get_exit_status()))
    }
  )
  c(outcome, rank = worker$id - 1L)
}

is_failure <- function(outcome) !is.null(outcome$ending) || !is.null(outcome$error)

# A time-out may follow from another rank's own failure, and lost contact from either.
steps_from_cause <- function(failure) {
  if (!inherits(failure$error, "torch_distributed_error")) {
    return(0L)
  }
  if (grepl("Lost contact", conditionMessage(failure$error), fixed = TRUE)) 2L else 1L
}

# Whole lines only, so that those of several ranks do not mix.
show_rank_output <- function(worker, is_last = FALSE) {
  text <- paste0(worker$unfinished_line, new_output(worker))
  lines <- strsplit(text, "\r?\n")[[1L]]
  is_open <- !is_last && nzchar(text) && !endsWith(text, "\n")
  worker$unfinished_line <- if (is_open) lines[[length(lines)]]
  cat(sprintf("[rank %d] %s\n", worker$id - 1L, lines[seq_len(length(lines) - is_open)]), sep = "")
}

values_of_ranks <- function(outcomes) {
  for (outcome in outcomes) for (condition in outcome$signalled) warning(condition)
  failures <- Filter(is_failure, outcomes)
  if (length(failures) == 0L) {
    return(lapply(outcomes, `[[`, "value")[order(vapply(outcomes, `[[`, 0L, "rank"))])
  }
  cause <- failures[[which.min(vapply(failures, steps_from_cause, 0L))]]
  text <- if (is.null(cause$error)) {
    hint <- if (cause$ending == "was killed") " It may have run out of memory."
    paste0("Rank ", cause$rank, " ", cause$ending, ".", hint)
  } else {
    paste0("Rank ", cause$rank, " failed: ", conditionMessage(cause$error))
  }
  stop(errorCondition(
    text,
    rank = cause$rank, parent = cause$error, call = user_call(),
    class = c("torch_distributed_error", "runtime_error", "torch_error")
  ))
}
