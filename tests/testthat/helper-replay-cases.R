# The cases of operator-cases/, device-cases/ and sweep/cases.tsv, compiled beside eager. Each round
# has other values, so this finds an operator that uses memory where no recording sees it.

# These change the session, give values that nothing has set, or need the sweep's own functions.
cases_not_compared <- paste(
  sep = "|", "set_(num|default|rng|device|cpu|auto|grad_mode)|^local_|cuda|backends|generator|seed",
  "save|load|serialize|jit_|profiler|print|^str\\(|free|empty|resize|\\$storage|pin_memory|mkldnn",
  "torch_compile",
  "graded|sgd|tracked|as_named|each_property"
)

replay_cases <- function() {
  sweep <- new.env(parent = environment(replay_cases))
  for (file in c("wrong.R", "cases.R")) sys.source(test_path("sweep", file), sweep)
  # The sweep leaves out the cases that loop.
  loops <- Filter(function(case) startsWith(case$call, "lapply"), read_device_cases())
  loops <- lapply(loops, function(case) {
    code <- sub(" f(", paste0(" ", case$name, "("), case$call, fixed = TRUE)
    sweep$sweep_case(case$name, str2lang(code), "2")
  })
  cases <- c(sweep$written_cases(), loops)
  Filter(function(case) !grepl(cases_not_compared, deparse1(case$call)), cases)
}

# The inputs that a case uses. Those that are written out are rotated from round to round.
replay_case_inputs <- function(case, round) {
  codes <- if (case$scope == "operator") operator_inputs else device_inputs
  scope <- new.env(parent = environment(replay_case_inputs))
  scope$dims <- match(case$scope, 1:3)
  scope$on <- torch_tensor
  scope$scrambled <- function(shape, seed) scrambled(shape, seed + 10L * round) * (1.1 - round / 10)
  scope$leaf <- function(shape, seed) scope$scrambled(shape, seed) * 4 - 1.9
  rotated <- function(x) x$roll(rep(round - 1L, x$dim()), seq_len(x$dim()))
  for (name in names(codes)) {
    code <- codes[[name]]
    is_written_out <- !any(c("scrambled", "leaf", names(codes)) %in% all.names(code))
    if (is_written_out && name != "quantized") code <- as.call(list(rotated, code))
    eval(bquote(delayedAssign(.(name), .(code))), scope)
  }
  mget(intersect(all.names(case$call), names(codes)), scope)
}

# Takes the making of a layer out of `call`, and does it in `env`.
with_layer_made <- function(call, name, env) {
  if (!is.call(call)) {
    return(call)
  }
  makes <- function(code) is.call(code) && identical(code[[1L]], as.name(name))
  sets_mode <- is.call(call[[1L]]) && identical(call[[1L]][[length(call[[1L]])]], quote(eval))
  if (makes(call) || sets_mode) {
    env$layer <- eval(call, env)
    return(quote(layer))
  }
  as.call(lapply(call, with_layer_made, name, env))
}

differentiated <- function(results) {
  backward_from(results)
  lapply(unlist(list(results)), function(x) if (is_torch_tensor(x)) x$detach() else x)
}

# `way` is "values", or "outside" or "inside" for a backward pass that is so placed.
replay_case_scenario <- function(case, way) {
  is_differentiable <- function(x) {
    way != "values" && is_torch_tensor(x) && (x$is_floating_point() || x$is_complex())
  }
  inputs <- function(round) {
    lapply(replay_case_inputs(case, round), function(x) {
      if (is_differentiable(x)) x$detach()$requires_grad_() else x
    })
  }
  example <- inputs(1L)
  # A leaf cannot be changed in place. Elsewhere the backward pass goes straight to the inputs.
  is_copied <- way == "inside" || endsWith(case$name, "_")
  copied <- if (is_copied) lapply(names(Filter(is_differentiable, example)), as.name)
  function(compile) {
    env <- list2env(parent = globalenv(), list(
      on = torch_tensor, dims = match(case$scope, 1:3), differentiated = differentiated
    ))
    is_layer <- grepl("^nn_", case$name) && inherits(get(case$name), "nn_module_generator")
    call <- if (is_layer) with_layer_made(case$call, case$name, env) else case$call
    if (way == "inside") call <- call("differentiated", call)
    code <- c(lapply(copied, function(x) bquote(.(x) <- .(x) * 1)), call)
    fn <- rlang::new_function(lapply(example, function(x) NULL), as.call(c(quote(`{`), code)), env)
    play <- calls_of(fn, inputs)(compile)
    function(round) {
      if (!is.null(env$layer)) env$layer$zero_grad(set_to_none = TRUE)
      result <- if (way == "values") with_no_grad(play(round)) else play(round)
      if (is.null(env$layer)) {
        return(result)
      }
      list(result, env$layer$state_dict(), lapply(env$layer$parameters, gradient_copy))
    }
  }
}

# A row for each case. Its `outcome` is "replayed", "refused", "error", "eager" or "different".
run_replay_cases <- function(cases, ways) {
  rows <- Map(function(case, way) {
    result <- tryCatch(
      beside_eager(replay_case_scenario(case, way)),
      error = function(error) list(is_replayed = FALSE, error = conditionMessage(error))
    )
    is <- c(
      different = !is.null(result$differences), replayed = result$is_replayed,
      refused = !is.null(result$refusal), error = !is.null(result$error), eager = TRUE
    )
    detail <- c(result$differences, result$refusal, result$error, "")[[1L]]
    c(call = deparse1(case$call), way = way, outcome = names(which(is))[[1L]], detail = detail)
  }, cases, ways)
  as.data.frame(do.call(rbind, rows))
}

# One line for each case that differs, or that runs eagerly and does not say so.
replay_case_failures <- function(rows) {
  failed <- rows[rows$outcome %in% c("different", "eager"), ]
  sprintf("%s: %s (%s) %s", failed$outcome, failed$call, failed$way, failed$detail)
}
