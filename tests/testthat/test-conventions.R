# Rules that hold across the API. Each is tried on every function that it concerns, where the other
# files try it on one.

# Calls that make a tensor, and take `dtype` and `device` if they are added.
creations <- alist(
  torch_tensor(c(0.5, 1)), torch_scalar_tensor(0.5), torch_zeros(n), torch_ones(n), torch_empty(n),
  torch_rand(n), torch_randn(n), torch_full(n, 0.5), torch_eye(n), torch_empty_strided(n, 1),
  torch_arange(0.5, n), torch_linspace(0, 1, n), torch_logspace(0, 1, n), torch_randint(0, 2, n),
  torch_normal(0, 1, n), torch_bartlett_window(n), torch_blackman_window(n),
  torch_hamming_window(n), torch_hann_window(n), torch_kaiser_window(n), torch_fft_fftfreq(n),
  torch_fft_rfftfreq(n), torch_sparse_coo_tensor(cbind(1), 0.5),
  torch_sparse_csr_tensor(0:1, 0, 0.5)
)

create_with <- function(call, n = 2, ...) {
  suppressWarnings(eval(rlang::call_modify(call, ...), list(n = n)))
}

test_that("whatever makes floating values follows the default dtype", {
  withr::defer(torch_set_default_dtype(torch_float()))
  torch_set_default_dtype(torch_double())
  others <- alist(
    nn_linear(1, 1)$weight, nn_batch_norm1d(1)$running_var, nn_embedding(1, 1)$weight,
    nn_lstm(1, 1)$weight_ih_l1, nn_prelu()$weight, distr_normal(0, 1)$sample(), tt(1L) / 3,
    torch_exp(0.1), torch_where(tt(TRUE), 0.1, 0.2), dataloader_next(dataloader_make_iter(
      dataloader(dataset(.getitem = function(i) 0.1, .length = function() 1)())
    ))
  )
  for (call in c(creations, others)) {
    expect_identical(dtype_name(create_with(call)$dtype), "float64", label = deparse1(call))
  }
})

test_that("an absent device is an error that names it, wherever it is asked for", {
  for (call in c(creations, alist(tt(1)$to(), nn_linear(1, 1)$to(), torch_ones_like(tt(1))))) {
    expect_error(
      create_with(call, device = "cuda:77"), "cuda",
      ignore.case = TRUE, class = "torch_device_error", label = deparse1(call)
    )
  }
})

test_that("a size that is absent, negative or too large for memory is an error", {
  sized <- Filter(function(call) "n" %in% all.vars(call), creations)
  for (call in sized) {
    for (n in list(NA, -5, "2")) {
      expect_error(create_with(call, n), class = "torch_error", label = deparse1(call))
    }
    if (identical(call[[1L]], quote(torch_eye))) next
    expect_error(create_with(call, 2^58), class = "torch_memory_error", label = deparse1(call))
  }
  for (call in Filter(function(call) grepl("window", call[[1L]]), sized)) {
    expect_error(create_with(call, NULL), "window_length", class = "type_error")
  }
})

test_that("an integer NA is NaN in a floating tensor, and an error in any other", {
  calls <- alist(
    torch_tensor(na, dtype = x$dtype), torch_scalar_tensor(na, dtype = x$dtype), x + na, na * x,
    torch_full_like(x, na), x$new_full(1, na), x$fill_(na), x$masked_fill(x > 0, na),
    `[<-`(x, 1, value = na), torch_where(x < 0, x, na),
    x$index_fill(1, 1L, na), x$scatter(1, 1L, na), torch_full(1, na, dtype = x$dtype)
  )
  for (call in calls) {
    for (na in list(NA_integer_, NA)) {
      label <- deparse1(call)
      expect_true(is.nan(eval(call, list(x = tt(1)))$item()), label = label)
      expect_error(eval(call, list(x = tt(1L))), "NA", class = "torch_error", label = label)
    }
  }
})

test_that("an R number neither widens a tensor nor loses digits, on either side", {
  functions <- list(
    "+" = torch_add, "-" = torch_sub, "*" = torch_mul, "/" = torch_div, "^" = torch_pow,
    "%%" = torch_remainder, pmax = torch_maximum, pmin = torch_fmin, atan2 = torch_atan2
  )
  for (name in names(functions)) {
    f <- functions[[name]]
    for (dtype in c("float16", "bfloat16", "float64")) {
      x <- tt(0.75, dtype = dtype)
      tolerance <- if (dtype == "float64") 1e-15 else 0.05
      expect_tensor(f(x, 0.1), get(name)(0.75, 0.1), dtype, tolerance)
      expect_tensor(f(0.8, x), get(name)(0.8, 0.75), dtype, tolerance)
    }
  }
})

test_that("a class may name its arguments as it likes", {
  factories <- list(
    function(...) nn_module("a", ...), function(...) dataset("a", ...),
    function(...) iterable_dataset("a", ...), function(...) sampler("a", ...)
  )
  # Each could be matched, in part, to an argument of a function that passes them on.
  for (name in c("c", "d", "e", "f", "n", "s", "x", "name", "class", "env", "what", "args")) {
    initialize <- rlang::new_function(
      stats::setNames(list(NULL), name), bquote(self$value <- .(as.name(name)))
    )
    for (factory in factories) {
      object <- do.call(factory(initialize = initialize), stats::setNames(list(4), name))
      expect_identical(object$value, 4, label = name)
    }
  }
})

test_that("only an operator whose name ends in _ changes its arguments", {
  changed <- character()
  for (case in distinct_operator_cases()) {
    inputs <- fresh_operator_inputs()
    used <- mget(plain_inputs_of(case), inputs)
    before <- lapply(used, buffer_from_torch_tensor)
    suppressWarnings(eval(case_call(case), inputs))
    if (!identical(lapply(used, buffer_from_torch_tensor), before)) changed <- c(changed, case$name)
  }
  expect_identical(changed, character())
})
