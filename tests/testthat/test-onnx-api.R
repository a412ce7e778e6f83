test_that("inputs and outputs are named after the code, or as asked", {
  fn <- function(x, state, scale = 1) list(sum = x + state$h * scale, list(x * 2, state$c))
  example <- list(
    state = list(h = torch_ones(2, 3), c = torch_ones(4)), torch_ones(2, 3), scale = 5
  )
  declared <- onnx_declarations(onnx_file(fn, example))
  expect_identical(
    declared$inputs, list(state_h = c("batch", "3"), state_c = "4", x = c("batch", "3"))
  )
  expect_named(declared$outputs, c("sum", "output_2_1", "output_2_2"))

  names <- c("gr\u00f6\u00dfe", "b", "c")
  path <- onnx_file(fn, example, input_names = names, output_names = c("p", "q", "r"))
  expect_named(onnx_declarations(path)$inputs, names)
  result <- run_onnx(path, list(list(torch_ones(1, 3), torch_ones(4), torch_zeros(1, 3))))[[1]]
  expect_identical(result$p$values, matrix(5, 1, 3))
})

test_that("an input may be an output, unused, or named as a weight is", {
  model <- nn_module(
    initialize = function() self$weight <- nn_parameter(torch_randn(3)),
    forward = function(weight, unused) list(weight = weight, weight * self$weight, self$weight)
  )()
  expect_onnx_agrees(model, function(n, k) list(torch_randn(n, 3), torch_ones(1)))
})

test_that("the file counts from 1, says so, and refuses token 0", {
  embedding <- nn_embedding(3, 3, .weight = torch_eye(3))
  path <- onnx_file(function(tokens) embedding(tokens)$argmax(2), tt(1:2))
  expect_identical(onnx_declarations(path)$metadata, list(index_base = "1"))
  expect_equal(run_onnx(path, list(list(tt(3:1))))[[1]]$output$values, 3:1)
  for (token in c(0L, -1L, 4L)) {
    expect_error(
      run_onnx(path, list(list(tt(token)))), "out of data bounds", class = "pytorch_error"
    )
  }
})

test_that("a model is exported in evaluation mode, and left as it was", {
  model <- jit_network()
  model[[4]]$eval()
  handle <- nn_register_forward_hook(model[[5]], function(module, input, output) output + 1)
  before <- lapply(model$state_dict(), as_array)
  hooks <- lapply(model$modules, function(each) module_private(each)$forward_hooks_)
  x <- torch_randn(3, 2, 5, 5)
  seed <- as_array(torch_get_rng_state())
  paths <- list(onnx_file(model, x), onnx_file(function(x) model(x), x))
  expect_identical(as_array(torch_get_rng_state()), seed)
  expect_identical(lapply(model$state_dict(), as_array), before)
  expect_identical(
    c(model$training, model[[3]]$training, model[[4]]$training), c(TRUE, TRUE, FALSE)
  )
  expect_identical(lapply(model$modules, function(each) module_private(each)$forward_hooks_), hooks)
  for (path in paths) expect_null(onnx_differences(path, model$eval(), list(list(x))))
})

test_that("a function may use modules and parameters through lists and helpers", {
  parts <- list(layers = list(nn_linear(3, 3), nn_dropout()), gain = nn_parameter(torch_randn(3)))
  helper <- function(x) Reduce(function(x, layer) layer(x), parts$layers, x)
  fn <- function(x) helper(x) * parts$gain
  path <- onnx_file(fn, torch_randn(2, 3))
  parts$layers[[2]]$eval()
  expect_null(onnx_differences(path, fn, list(list(torch_randn(5, 3)))))
})

test_that("what is computed from weights alone is stored, with or without a rule", {
  layer <- nn_utils_orthogonal(nn_linear(3, 3), "weight", "matrix_exp")
  path <- expect_onnx_agrees(layer, function(n, k) torch_randn(n, 3))
  expect_identical(onnx_declarations(path)$operators, c("Gemm", "Identity"))
})

test_that("a compiled module is exported, and autocast has no part in the file", {
  model <- torch_compile(nn_linear(3, 2))
  path <- with_autocast(onnx_file(model, torch_randn(2, 3)), device_type = "cpu")
  expect_null(onnx_differences(path, model, list(list(torch_randn(4, 3)))))
})

test_that("other dtypes run, also where the runtime lacks their kernels", {
  for (dtype in c("float64", "float16", "bfloat16")) {
    torch_manual_seed(1)
    model <- nn_sequential(
      nn_conv1d(2, 2, 2), nn_silu(), nn_layer_norm(3), nn_linear(3, 2), nn_gelu()
    )
    model$to(dtype = dtype)
    expect_onnx_agrees(
      function(x) model(x$to(dtype = dtype))$float(), function(n, k) torch_randn(n, 2, 4),
      tolerance = if (dtype == "float64") 1e-5 else 0.1
    )
  }
})

test_that("one error lists every obstacle with its layer, and nothing is written", {
  with <- function(fn) nn_module("custom", forward = function(x) fn(x))()
  model <- nn_module(
    "whole",
    initialize = function() {
      self$first <- with(torch_digamma)
      self$rest <- nn_sequential(with(torch_digamma), nn_relu(), with(torch_rand_like))
      self$calls <- nn_buffer(torch_zeros(1))
    },
    forward = function(x) {
      self$calls$add_(1)
      if (x$sum()$item() > 0) self$rest(self$first$forward(x))$cummax(1)[[1]]
    }
  )()
  path <- withr::local_tempfile()
  error <- expect_error(onnx_export(model, torch_ones(2, 3), path), class = "torch_onnx_error")
  expect_s3_class(error, "not_implemented_error")
  for (part in c(
    "`digamma`.\n  In the layer `first` <custom>; the layer `rest.0` <custom>",
    "`rand_like` as it draws random numbers.\n  In the layer `rest.2` <custom>",
    "`cummax`.\n  In the module <whole>", "A change to `calls`", "depends on a tensor's values"
  )) {
    expect_match(conditionMessage(error), part, fixed = TRUE)
  }
  expect_false(file.exists(path))
  expect_tensor(model$calls, 0)
})

test_that("state that R keeps between calls is refused", {
  total <- 0
  summing <- function(x) total <<- total + x
  expect_error(
    onnx_file(summing, torch_ones(2)), "from one call to the next", class = "torch_onnx_error"
  )
  assigning <- nn_module(
    initialize = function(last) self$last <- last,
    forward = function(x) self$last <- x$sum() + self$last
  )
  for (last in list(nn_buffer(torch_zeros(1)), torch_zeros(1))) {
    expect_error(
      onnx_file(assigning(last), torch_zeros(2)), "assignment to `last`",
      class = "torch_onnx_error"
    )
  }
  counter <- torch_zeros(1)
  expect_error(onnx_file(function(x) x + counter$add_(1), tt(1)), class = "torch_onnx_error")
  expect_tensor(counter, 0)
})

test_that("a module may fill its fields, and use modules that it has not registered", {
  outside <- nn_batch_norm1d(3)
  model <- nn_module(
    initialize = function() {
      self$parts <- list(nn_linear(3, 3))
      self$shown <- torch_zeros(1)
    },
    forward = function(x) {
      if (is.null(self$mask)) self$mask <- torch_ones(nrow(x), 3)
      self$shown <- outside(self$parts[[1]](x))
      self$shown * self$mask
    }
  )()
  path <- onnx_file(model, torch_randn(2, 3))
  expect_null(model$mask)
  expect_tensor(model$shown, 0)
  expect_true(outside$training)
  outside$eval()
  expect_null(onnx_differences(path, model, list(list(torch_randn(5, 3)))))
})

test_that("weights that a loop uses many times are stored once", {
  weight <- torch_randn(40, 40)
  gru <- nn_gru(40, 40)
  size <- function(turns) {
    fn <- function(x) Reduce(function(x, i) gru(x$mm(weight$t()))[[1]], seq_len(turns), x)
    file.size(onnx_file(fn, torch_ones(2, 40)))
  }
  expect_lt(size(4) - size(1), 40 * 40 * 4)
})

test_that("a wrong argument is an error that names it", {
  model <- nn_linear(3, 2)
  x <- torch_ones(2, 3)
  path <- withr::local_tempfile()
  calls <- alist(
    model = onnx_export(nn_linear, x, path), model = onnx_export("a", x, path),
    model = onnx_export(function(x) 1, x, path),
    model = onnx_export(nn_linear(3, 2)$to(device = "meta"), x, path),
    example = onnx_export(model, path = path), example = onnx_export(model, 1:3, path),
    example = onnx_export(model, iris, path), example = onnx_export(model, x$to_sparse(), path),
    example = onnx_export(model, torch_ones(0, 3), path),
    path = onnx_export(model, x), path = onnx_export(model, x, NA),
    batch_dim = onnx_export(model, x, path, batch_dim = 3),
    model = onnx_export(function(x) list(x, nrow(x)), x, path),
    example = onnx_export(model, list(a = x), path),
    batch_dim = onnx_export(model, x, path, batch_dim = 0),
    free = onnx_export(model, x, path, free = 2),
    free = onnx_export(model, x, path, free = c(a = 3)),
    free = onnx_export(model, x, path, free = list(z = c(a = 1))),
    free = onnx_export(model, x, path, free = c(a = 1, a = 2)),
    max_sizes = onnx_export(model, x, path, max_sizes = c(length = 4)),
    max_sizes = onnx_export(model, x, path, max_sizes = c(batch = 1)),
    min_sizes = onnx_export(model, x, path, min_sizes = c(batch = 3)),
    input_names = onnx_export(model, x, path, input_names = c("a", "b")),
    output_names = onnx_export(model, x, path, output_names = "input"),
    external_data = onnx_export(model, x, path, external_data = "yes")
  )
  for (i in seq_along(calls)) {
    named <- paste0("`", names(calls)[[i]], "`")
    expect_error(eval(calls[[i]]), named, class = "torch_error", label = deparse1(calls[[i]]))
  }
  expect_error(onnx_export(model, x, file.path(path, "a", "b")), class = "torch_io_error")
  expect_false(file.exists(path))
})
