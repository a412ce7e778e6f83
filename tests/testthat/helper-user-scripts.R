# Running a user's script twice: once with `compile` as identity(), and once as torch_compile().

# For a function or a module. One that is not compiled has none.
replay_count <- function(compiled) {
  holder <- if (is_nn_module(compiled)) module_private(compiled) else environment(compiled)
  if (rlang::is_weakref(holder$replays_)) sum(rlang::wref_value(holder$replays_)$count) else 0
}

# Runs `setup`, and then `call` several times before the first of `changes` and after each. The
# tensor `x` has other values in each of those `round`s, and the same after each change.
run_script <- function(compile, setup, call, changes, rounds) {
  compiled <- list()
  messages <- character()
  script <- new.env(parent = globalenv())
  script$compile <- function(f) compiled[[length(compiled) + 1L]] <<- compile(f)
  count <- function() sum(vapply(compiled, replay_count, 0))
  note_message <- function(message) {
    if (inherits(message, "torch_compile_message")) {
      messages <<- c(messages, conditionMessage(message))
      invokeRestart("muffleMessage")
    }
  }
  play <- function(round) {
    script$round <- round
    script$x <- torch_tensor(matrix(sin(round * 1:12), 4L))
    before <- count()
    outcome <- evaluate_promise(withCallingHandlers(message = note_message, {
      tryCatch(eval(call, script), error = function(error) c(class(error), conditionMessage(error)))
    }))
    list(seen = plain_values(outcome), is_replayed = count() > before)
  }
  withr::local_seed(1L)
  torch_manual_seed(1L)
  eval(setup, script)
  phases <- lapply(c(list(NULL), changes), function(change) {
    eval(change, script)
    lapply(seq_len(rounds), play)
  })
  list(
    seen = lapply(phases, lapply, `[[`, "seen"), messages = messages,
    are_replayed = vapply(phases, function(phase) phase[[rounds]]$is_replayed, NA),
    randomness = c(stats::runif(1L), torch_rand(1L)$item())
  )
}

plain_values <- function(x) {
  if (!is_torch_tensor(x)) {
    return(if (is.list(x)) lapply(x, plain_values) else x)
  }
  if (!is_undefined_tensor(x)) list(as_array(x$double()), format(x$dtype), x$requires_grad)
}

# Gives the compiled run.
expect_same_script <- function(setup, call, changes, rounds) {
  eager <- run_script(identity, setup, call, changes, rounds)
  compiled <- run_script(torch_compile, setup, call, changes, rounds)
  expect_identical(compiled[c("seen", "randomness")], eager[c("seen", "randomness")])
  expect(anyDuplicated(eager$seen) == 0L, "A change made no difference to the eager calls.")
  compiled
}

# Each change in `...` takes effect, and the calls are then replayed again.
expect_follows <- function(setup, call, ..., rounds = 3L) {
  compiled <- expect_same_script(substitute(setup), substitute(call), rlang::exprs(...), rounds)
  last <- toString(compiled$seen[[which.min(compiled$are_replayed)]][[rounds]]$result)
  expect_identical(compiled$messages, character())
  expect(all(compiled$are_replayed), paste("Replays:", toString(compiled$are_replayed), last))
}

# The calls do all that eager ones do, and one message says why they are not replayed.
expect_eager <- function(setup, call, message, rounds = 4L) {
  compiled <- expect_same_script(substitute(setup), substitute(call), list(), rounds)
  expect_length(compiled$messages, 1L)
  expect_match(c(compiled$messages, "No message.")[[1L]], paste0("(?s)", message), perl = TRUE)
}
