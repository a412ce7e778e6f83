# The sweep's plausible calls under the function transforms, beside a loop and plain autograd.

# Sixteen bits round too much to compare. A buffer drops its history only if it shows one, and a
# backward hook has no say in a forward derivative. libtorch's backward pass of cholesky_inverse()
# is right only for a triangular matrix, and that of the tangents of eigh() is NaN.
transformable_cases <- function() {
  left_out <- "half|float16|autocast|nn_buffer|full_backward|cholesky_inverse|linalg_eigh"
  Filter(function(case) !grepl(left_out, deparse1(case$call)), replay_cases())
}

# A case as a function of a list of tensors, and two samples of those.
transform_case <- function(case) {
  env <- list2env(list(on = torch_tensor, dims = match(case$scope, 1:3)), parent = globalenv())
  is_layer <- grepl("^nn_", case$name) && inherits(get(case$name), "nn_module_generator")
  call <- if (is_layer) with_layer_made(case$call, case$name, env) else case$call
  samples <- lapply(1:2, replay_case_inputs, case = case)
  is_dense <- vapply(samples[[1L]], function(x) is_torch_tensor(x) && is_dense_tensor(x), NA)
  list2env(samples[[1L]][!is_dense], env)
  list(
    samples = lapply(samples, function(inputs) lapply(inputs[is_dense], without_history)),
    fn = function(inputs) {
      torch_manual_seed(1)
      results <- tensors_within(eval(call, lapply(inputs, function(x) x$clone()), env))
      Filter(Negate(is_undefined_tensor), results)
    }
  )
}

uneven_like <- function(x) {
  torch_tensor(sin(seq_len(x$numel())) + 1.5, dtype = x$dtype)$reshape(x$shape)
}

# One number that depends on all the floating results, as a function of the floating inputs.
case_score <- function(fn) {
  function(floats, others) {
    results <- lapply(Filter(is_inexact, fn(c(floats, others))), as_real_pairs)
    Reduce(`+`, lapply(results, function(x) (x$sin() * uneven_like(x))$sum()))
  }
}

dot_of <- function(xs, ys) Reduce(`+`, Map(function(x, y) (x * y)$sum()$double(), xs, ys))

plain_slope <- function(score, floats, others, order) {
  floats <- lapply(floats, function(x) x$detach()$requires_grad_())
  value <- score(floats, others)
  stopifnot(is.finite(value$item()))
  for (i in seq_len(order)) {
    value <- dot_of(pull_back(list(value), floats, list(NULL), TRUE), lapply(floats, uneven_like))
  }
  value
}

# Each turns a score into its derivative in a fixed direction.
slope_modes <- list(
  reverse = function(score) {
    force(score)
    function(floats, others) dot_of(torch_grad(score)(floats, others), lapply(floats, uneven_like))
  },
  forward = function(score) {
    force(score)
    function(floats, others) {
      direction <- list(lapply(floats, uneven_like))
      torch_jvp(function(x) score(x, others), list(floats), direction)$jvp$double()
    }
  }
)

# The transforms of each way, from the inside out. "first" and "last" batch only that input.
transform_ways <- c(
  "batch", "first", "last", "reverse", "forward", "reverse batch", "reverse first", "reverse last",
  "forward batch", "reverse reverse", "reverse forward", "forward reverse", "forward forward",
  "rows"
)

# Two functions that must give the same tensors.
case_in_way <- function(case, way) {
  if (way == "rows") {
    return(case_by_rows(case))
  }
  steps <- strsplit(way, " ")[[1L]]
  modes <- steps[steps %in% names(slope_modes)]
  expected <- actual <- case$fn
  if (length(modes) > 0L) {
    score <- case_score(case$fn)
    slope <- Reduce(function(fn, mode) slope_modes[[mode]](fn), modes, score)
    is_float <- vapply(case$samples[[1L]], function(x) x$is_floating_point(), NA)
    stopifnot(any(is_float))
    expected <- function(x) list(plain_slope(score, x[is_float], x[!is_float], length(modes)))
    actual <- function(x) list(slope(x[is_float], x[!is_float]))
  }
  samples <- case$samples
  if (length(modes) == length(steps)) {
    return(list(function() expected(samples[[1L]]), function() actual(samples[[1L]])))
  }
  inputs <- seq_along(samples[[1L]])
  mapped <- switch(steps[[length(steps)]], batch = inputs, first = 1L, last = length(inputs))
  is_mapped <- inputs %in% mapped
  stopifnot(any(is_mapped), endsWith(way, "batch") || !all(is_mapped))
  samples[[2L]][!is_mapped] <- samples[[1L]][!is_mapped]
  stacked <- function(a, b) Map(function(x, y) torch_stack(list(x, y)), a, b)
  batch <- replace(samples[[1L]], is_mapped, stacked(samples[[1L]], samples[[2L]])[is_mapped])
  in_dims <- list(unname(ifelse(is_mapped, 1, NA)))
  list(
    function() stacked(expected(samples[[1L]]), expected(samples[[2L]])),
    function() torch_vmap(actual, in_dims)(batch)
  )
}

# A Jacobian of plain autograd's, row by row and in one batch.
case_by_rows <- function(case) {
  inputs <- case$samples[[1L]]
  floats <- Filter(function(x) x$is_floating_point(), inputs)
  for (x in floats) x$requires_grad_()
  score <- case_score(case$fn)(inputs, NULL)
  output <- torch_stack(list(score, score * -2))
  lapply(1:2, function(rows) function() jacobian_blocks(output, floats, rows, FALSE))
}

# What is not finite has no one right derivative.
are_close_tensors <- function(expected, actual) {
  length(expected) == length(actual) && all(as.logical(Map(expected, actual, f = function(x, y) {
    if (!identical(x$shape, y$shape) || x$dtype != y$dtype) {
      return(FALSE)
    }
    if (!is_inexact(x)) {
      return(torch_equal(x, y))
    }
    is_close <- torch_isclose(x, y, rtol = 2e-3, atol = 2e-3) | !x$isfinite()
    is_close$all()$item()
  })))
}

# A row for each case and way. Its `outcome` is "same", "refused", "different", "error", or "unfit"
# for a call that has no such result without a transform either.
run_transform_cases <- function(cases, ways) {
  verdict <- function(x, y) if (are_close_tensors(x, y)) "same" else "different"
  rows <- Map(cases, ways, f = function(case, way) {
    expected <- or_null({
      pair <- case_in_way(transform_case(case), way)
      pair[[1L]]()
    })
    found <- c(outcome = "unfit", detail = "")
    if (length(expected) > 0L) {
      found[] <- tryCatch(
        c(verdict(expected, suppressWarnings(pair[[2L]]())), ""),
        torch_error = function(error) c("refused", conditionMessage(error)),
        error = function(error) c("error", conditionMessage(error))
      )
    }
    c(call = deparse1(case$call), way = way, found)
  })
  as.data.frame(do.call(rbind, rows))
}

transform_case_failures <- function(rows) {
  failed <- rows[rows$outcome %in% c("different", "error"), ]
  sprintf("%s: %s (%s) %s", failed$outcome, failed$call, failed$way, failed$detail)
}
