#' Measure the time and memory of each operator
#'
#' @description
#' `with_torch_profiler()` runs `code` and records each operator that torch calls for it. That
#' covers the forward pass, the backward pass and the optimizer, but not the workers of a loader.
#'
#' `print()` shows the operators that took the longest. `plot()` draws one column as a bar chart.
#'
#' @details
#' The first step of a model is slower than the rest, so run one step before you profile. Then
#' profile only a few steps, because the profiler keeps every call in memory. It also makes small
#' operators slower.
#'
#' One operator often calls others. A `self_` column counts only the operator's own part, so it can
#' be summed over the rows. A `total_` column includes the operators that it called.
#'
#' @param code The code to run. Its assignments take effect, and its value is dropped.
#' @param ... For `plot()`, more arguments of [graphics::barplot()]. For `with_torch_profiler()` it
#'   must be empty, and `print()` ignores it.
#' @param by_shape If `TRUE`, an operator gets a row for each combination of input shapes.
#' @param gpu If `TRUE`, the work on the GPU is measured too. A GPU works after the operator has
#'   returned, so the other columns show only the time that it took to start that work.
#' @param trace A file name or a binary connection, to which a timeline of every call is written. It
#'   is in Chrome's trace format: open it in Perfetto or at `chrome://tracing`. `NULL` writes none.
#' @param x A result of `with_torch_profiler()`.
#' @param n The number of operators to show.
#' @param what The name of the column to plot.
#' @return A data frame of class `torch_profile`, with the slowest operators first. Its columns are:
#' * `operator`: libtorch's name for the operator.
#' * `shapes`: the shapes of its inputs, if `by_shape` is `TRUE`.
#' * `calls`: how many times it was called.
#' * `self_ms` and `total_ms`: its time in milliseconds.
#' * `self_bytes` and `total_bytes`: the bytes that it allocated on the CPU, less those that it
#'   freed.
#' * `self_gpu_ms`, `total_gpu_ms`, `self_gpu_bytes` and `total_gpu_bytes`: the same for the GPU, if
#'   `gpu` is `TRUE`.
#'
#' The attribute `elapsed_ms` is the whole time that `code` took. The part that no operator accounts
#' for was spent in R.
#'
#' `print()` and `plot()` give `x`, invisibly.
#' @examplesIf torch_is_installed()
#' model <- nn_sequential(nn_linear(64, 256), nn_relu(), nn_linear(256, 1))
#' x <- torch_randn(128, 64)
#' step <- function() model(x)$sum()$backward()
#' step()
#'
#' profile <- with_torch_profiler(for (i in 1:3) step())
#' print(profile, n = 5)
#' plot(profile, what = "total_bytes", n = 5)
#' @seealso [utils::Rprof()] for the time spent in R, and
#'   `vignette("profiling", package = "torch")`.
#' @concept memory and profiling
#' @export
with_torch_profiler <- function(code, ..., by_shape = FALSE, gpu = cuda_is_available(),
                                trace = NULL) {
  check_no_dots(...)
  check_flag(by_shape)
  if (check_flag(gpu)) require_cuda()
  if (!is.null(trace)) check_trace_destination(trace)
  recording <- record_profile(code, by_shape, gpu)
  events <- as.data.frame(recording$events)
  if (!is.null(trace)) write_chrome_trace(events, trace)
  structure(
    summarize_calls(events, by_shape, gpu),
    elapsed_ms = recording$elapsed_ms, class = c("torch_profile", "data.frame")
  )
}

# Before the code runs, so that its profile is not lost.
check_trace_destination <- function(trace) {
  if (is_file_name(trace)) {
    writable_file(trace)
  } else if (!inherits(trace, "connection")) {
    wrong_type(trace, "trace", "a file name, a connection or NULL")
  }
}

record_profile <- function(code, shapes, gpu) {
  is_running <- FALSE
  restore_on_exit(if (is_running) .Call(ffi_profiler_stop, FALSE))
  suspendInterrupts({
    .Call(ffi_profiler_start, shapes, gpu)
    is_running <- TRUE
  })
  code
  if (gpu) cuda_synchronize()
  suspendInterrupts({
    is_running <- FALSE
    .Call(ffi_profiler_stop, TRUE)
  })
}

summarize_calls <- function(events, by_shape, gpu) {
  totals <- as.matrix(events[c("ms", "bytes", if (gpu) c("gpu_ms", "gpu_bytes"))])
  storage.mode(totals) <- "double"
  nested <- which(events$parent > 0)
  parents <- events$parent[nested]
  selves <- totals
  callers <- sort(unique(parents))
  selves[callers, ] <- selves[callers, ] - rowsum(totals[nested, , drop = FALSE], parents)

  # As in PyTorch, an operator that only hands over to another of its forms counts once.
  is_only_child <- tabulate(parents, nrow(events))[parents] == 1L
  handed_over <- nested[is_only_child & events$operator[nested] == events$operator[parents]]
  totals[handed_over, ] <- 0
  calls <- replace(rep(1L, nrow(events)), handed_over, 0L)
  for (i in handed_over) events$shapes[[i]] <- events$shapes[[events$parent[[i]]]]

  rows <- which(is.na(events$gpu))
  group <- paste(events$operator, events$shapes)[rows]
  sum_by_group <- function(x) unname(rowsum(x[rows], group, reorder = FALSE)[, 1L])
  result <- events[rows[!duplicated(group)], c("operator", if (by_shape) "shapes"), drop = FALSE]
  result$calls <- sum_by_group(calls)
  for (measure in colnames(totals)) {
    result[[paste0("self_", measure)]] <- sum_by_group(selves[, measure])
    result[[paste0("total_", measure)]] <- sum_by_group(totals[, measure])
  }
  result <- result[order(result$self_ms + (result$self_gpu_ms %||% 0), decreasing = TRUE), ]
  rownames(result) <- NULL
  result
}

write_chrome_trace <- function(events, path) {
  count <- nrow(events)
  timeline <- data.frame(
    name = events$operator, ph = rep("X", count), ts = events$start_ms * 1e3, dur = events$ms * 1e3,
    pid = c(paste("GPU", events$gpu), "CPU")[ifelse(is.na(events$gpu), count + 1L, seq_len(count))],
    tid = events$thread
  )
  timeline$args <- events[c("shapes", "bytes", "gpu_bytes")]
  json <- jsonlite::toJSON(list(traceEvents = timeline), digits = 3L)
  with_writer(path, function(write) write(charToRaw(enc2utf8(json))))
}

#' @rdname with_torch_profiler
#' @export
print.torch_profile <- function(x, n = 15, ...) {
  check_number(n, min = 0)
  elapsed <- attr(x, "elapsed_ms")
  if (!is.null(elapsed) && !is.null(x$self_ms)) {
    cat(sprintf("%.1f ms in these operators, of %.1f ms in all\n", sum(x$self_ms), elapsed))
  }
  shown <- as.data.frame(x)[seq_len(min(n, nrow(x))), , drop = FALSE]
  for (name in grep("_ms$", names(shown))) shown[[name]] <- sprintf("%.3f", shown[[name]])
  for (name in grep("_bytes$", names(shown))) shown[[name]] <- signed_size(shown[[name]])
  if (!is.null(shown$operator)) shown$operator <- format(short_operator_name(shown$operator))
  if (nrow(shown) > 0L) print(shown, row.names = FALSE)
  if (nrow(x) > nrow(shown)) cat("... and", nrow(x) - nrow(shown), "more. Use `n` to show them.\n")
  invisible(x)
}

signed_size <- function(bytes) {
  size <- function(x) format(structure(x, class = "object_size"), units = "auto", standard = "SI")
  paste0(ifelse(bytes < 0, "-", ""), vapply(abs(bytes), size, ""))
}

short_operator_name <- function(names) {
  gsub("(torch::)?autograd::(engine::)?|_function(?=:)", "", names, perl = TRUE)
}

#' @rdname with_torch_profiler
#' @export
plot.torch_profile <- function(x, what = "self_ms", n = 15, ...) {
  check_choice(what, names(Filter(is.numeric, x)))
  check_number(n, min = 1)
  if (nrow(x) == 0L) value_error("The profile is empty: its code called no operator.")
  rows <- rev(utils::head(order(x[[what]], decreasing = TRUE), n))
  labels <- trimws(paste(short_operator_name(x$operator), x$shapes))[rows]
  margins <- graphics::par("mai")
  widest <- max(graphics::strwidth(labels, "inches")) + 0.3
  before <- graphics::par(mai = replace(margins, 2L, min(widest, graphics::par("fin")[[1L]] / 2)))
  on.exit(graphics::par(before))
  bars <- list(x[[what]][rows], names.arg = labels, horiz = TRUE, las = 1L, xlab = what)
  do.call(graphics::barplot, c(bars[1L], utils::modifyList(bars[-1L], list(...))))
  invisible(x)
}
