# Running code compiled beside eager, and comparing all that a caller can tell of the two.

exact_values <- function(x) {
  wide <- if (x$is_complex()) torch_cdouble() else torch_double()
  as_array(x$detach()$to_dense()$to(dtype = wide))
}

# The state of each tensor in a nested list, and which of them share memory.
snapshot <- function(items) {
  items <- unlist(list(items))
  is_tensor <- vapply(items, function(x) is_torch_tensor(x) && !is_undefined_tensor(x), NA)
  tensors <- Filter(function(x) layout_name(x) == "strided" && x$numel() > 0, items[is_tensor])
  storages <- vapply(tensors, function(x) x$storage()$data_ptr(), "")
  describe <- function(x) {
    list(
      dtype = dtype_name(x$dtype), shape = x$shape, requires_grad = x$requires_grad,
      strides = if (layout_name(x) == "strided") x$stride()[x$shape > 1],
      values = if (x$is_quantized()) exact_values(x$dequantize()) else exact_values(x)
    )
  }
  list(
    tensors = lapply(items[is_tensor], describe), is_tensor = is_tensor,
    others = Filter(is.atomic, items[!is_tensor]), sharing = match(storages, storages)
  )
}

# Zeroed gradients are not always added to, so the sign of a zero in one is not settled.
gradient_copy <- function(x) if (is_undefined_tensor(x$grad)) NA else x$grad + 0

# `scenario(compile)` sets up what it needs, and gives a function that plays one round. That gives
# the tensors to compare. The result has the `differences`, the `refusal` if there was one, and
# the last round's `error` and whether it `is_replayed`.
beside_eager <- function(scenario, rounds = 3L, tolerance = 0) {
  compiled <- list()
  refusal <- NULL
  count <- function() sum(vapply(compiled, replay_count, 0))
  note_refusal <- function(message) {
    refusal <<- conditionMessage(message)
    invokeRestart("muffleMessage")
  }
  play_all <- function(compile) {
    torch_manual_seed(0)
    play <- scenario(compile)
    lapply(seq_len(rounds), function(round) {
      torch_manual_seed(round)
      before <- count()
      result <- tryCatch(suppressWarnings(play(round)), error = function(error) error)
      error <- if (inherits(result, "error")) conditionMessage(result)
      if (!is.null(error)) result <- class(result)
      seen <- snapshot(list(result, torch_rand(1)))
      list(seen = seen, error = error, is_replayed = count() > before)
    })
  }
  expected <- play_all(identity)
  actual <- withCallingHandlers(torch_compile_message = note_refusal, play_all(function(fn) {
    compiled[[length(compiled) + 1L]] <<- torch_compile(fn)
  }))
  differences <- Map(function(x, y, round) {
    where <- if (!identical(x$seen, y$seen, num.eq = FALSE)) {
      all.equal(x$seen, y$seen, tolerance = tolerance)
    }
    if (is.null(where) || (isTRUE(where) && tolerance > 0)) {
      return(NULL)
    }
    if (isTRUE(where)) where <- "the sign of a zero"
    paste0("Round ", round, ": ", utils::head(where, 3L))
  }, actual, expected, seq_len(rounds))
  c(actual[[rounds]][-1L], list(differences = unlist(differences), refusal = refusal))
}

replay_problems <- function(scenario, ...) {
  outcome <- beside_eager(scenario, ...)
  c(outcome$differences, outcome$refusal, outcome$error, if (!outcome$is_replayed) "No replay.")
}

expect_replayed <- function(scenario, rounds = 3L, label = NULL) {
  problems <- replay_problems(scenario, rounds)
  expect(length(problems) == 0L, as.character(c(label, problems)))
}

expect_refused <- function(scenario, reason, rounds = 3L) {
  outcome <- beside_eager(scenario, rounds)
  expect_null(outcome$differences)
  expect_match(outcome$refusal %||% "No refusal.", reason)
}

# Differentiates `results` with seeds that differ at each call.
backward_from <- function(results, ...) {
  roots <- Filter(function(x) is_torch_tensor(x) && x$requires_grad, unlist(list(results)))
  if (length(roots) > 0L) autograd_backward(roots, lapply(roots, torch_rand_like), ...)
}

# A scenario that calls `fn` on `inputs(round)`, and then differentiates what it can.
calls_of <- function(fn, inputs) {
  function(compile) {
    fn <- compile(fn)
    function(round) {
      given <- inputs(round)
      results <- do.call(fn, given)
      failure <- tryCatch(backward_from(results), torch_error = class)
      list(results, failure, given, lapply(Filter(is_torch_tensor, given), gradient_copy))
    }
  }
}
