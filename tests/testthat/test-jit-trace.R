test_that("a model traced here gives the same in Python, in both modes", {
  model <- jit_network()
  x <- torch_randn(5, 2, 7, 7)
  path <- withr::local_tempfile(fileext = ".pt")
  traced <- jit_trace(model, torch_randn(3, 2, 4, 4))
  expect_identical(class(traced), c("script_module", "nn_module"))
  jit_save(traced, path)
  expect_matches_pytorch(model$eval()(x), "torch.jit.load(path).eval()(x)", path = path, x = x)

  torch_manual_seed(2)
  expect_matches_pytorch(
    list(model$train()(x), model$state_dict()[["0.1.running_mean"]]),
    c(
      "m = torch.jit.load(path).train()", "torch.manual_seed(2)",
      "[m(x), m.state_dict()['0.1.running_mean']]"
    ),
    path = path, x = x
  )
})

test_that("a function traced here runs in Python, by its arguments' names", {
  path <- withr::local_tempfile(fileext = ".pt")
  fn <- function(x, by.row) list(low = 1 - x[, 1], high = x$amax(2) * by.row)
  jit_save(jit_trace(fn, by.row = torch_ones(2), torch_ones(2, 2)), path)
  x <- torch_randn(3, 4)
  expect_matches_pytorch(
    fn(x, x[, 2]), "torch.jit.load(path)(by_row=x[:, 1], x=x)",
    path = path, x = x
  )
})

test_that("indexing is recorded for other sizes and positions", {
  torch_manual_seed(1)
  small <- list(torch_randn(3, 2), torch_tensor(c(1L, 2L)))
  large <- list(torch_randn(5, 4), torch_tensor(c(4L, 1L, 3L)))
  cases <- alist(
    x[1:3, ], x[2:N, -1], x[.., newaxis], x[-1, , drop = FALSE], x[c(3, 1), c(2, 1)], x[i],
    x[, i], x[x > 0], x[i[2]], x[2, i[1]], x[i[1], -1], x$index_select(1, i), x$argmax(2),
    x$sort(1), nnf_embedding(i, x), nnf_one_hot(i, 4), nnf_cross_entropy(x[i], i),
    x$gather(2, i$unsqueeze(1)), x$t()$nonzero(), `[<-`(x$clone(), 1:3, 2, value = 7),
    `[<-`(x$clone(), i, value = x[1]), `[<-`(x$clone(), i[1], value = 0),
    `[<-`(x$clone(), x < 0, value = 0), x[N:1], x[3:1, -1:-2], x[N], x[i$to(dtype = "int32")],
    `[<-`(x$clone(), i, c(2, 1), value = x[1, 1:2]), `[<-`(x$clone(), N:1, value = x),
    `[<-`(x$clone(), x[, 1] > 0, c(2, 1), value = 0), (i + 16777216L) %% 2
  )
  for (case in cases) {
    fn <- rlang::new_function(alist(x = , i = ), case) # nolint: spaces_inside_linter.
    expect_general_trace(fn, small, large, deparse1(case))
  }
})

test_that("a position of 0 is an error in a trace too", {
  traced <- jit_trace(function(x, i) x[i], torch_ones(3), torch_tensor(1:2))
  expect_error(traced(torch_ones(3), torch_tensor(0:1)), "out of", class = "torch_error")
})

test_that("R's numbers and data are recorded with their values and dtypes", {
  cases <- alist(
    1 - x, 2 / x, 2^x, x %/% 2, 7 %% x, x == 2, 0.5 - x$sum(), torch_where(x > 1, x, 0.5),
    torch_where(x > 1, 1, 0), torch_maximum(x, 2), x * c(1, 2, 3),
    torch_tensor(c(1, 2, 3))$add_(x), x$data() * 2, x$clone()$mul_(2L), x$to(dtype = "float64")
  )
  for (dtype in c("float32", "int64")) {
    for (case in cases) {
      fn <- rlang::new_function(alist(x = ), case) # nolint: spaces_inside_linter.
      inputs <- lapply(list(1:3, c(5, 2, 1)), function(x) list(torch_tensor(x, dtype = dtype)))
      expect_general_trace(fn, inputs[[1]], inputs[[2]], paste(dtype, deparse1(case)))
    }
  }
})

test_that("layers are recorded for other batch sizes and lengths", {
  torch_manual_seed(1)
  masked <- nn_module(
    initialize = function() self$attention <- nn_multihead_attention(4, 2, batch_first = TRUE),
    forward = function(x) self$attention(x, x, x, key_padding_mask = x[, , 1] > 9)
  )
  layers <- alist(
    nn_lstm(4, 3, num_layers = 2, bidirectional = TRUE), nn_gru(4, 3, batch_first = TRUE),
    nn_rnn(4, 3), masked(), nn_transformer_encoder_layer(4, 2, 8), nn_layer_norm(4),
    nn_upsample(scale_factor = 2), nn_flatten(), nn_glu()
  )
  for (layer in layers) {
    expect_general_trace(
      eval(layer)$eval(), list(torch_randn(2, 3, 4)), list(torch_randn(5, 6, 4)), deparse1(layer)
    )
  }
  normalize <- function(x) nnf_local_response_norm(x, 2)
  expect_general_trace(normalize, list(torch_randn(2, 3, 4)), list(torch_randn(5, 6, 4)))
})

test_that("regions with autograd off pass no gradient, and only those", {
  cases <- alist(
    x * with_no_grad(x$exp()),
    with_no_grad(x$contiguous()) * x,
    with_no_grad(torch_cat(list(x, x)))$sum() * x,
    with_no_grad(x$sin() * with_enable_grad(x$cos())) + x,
    do.call(function(y) with_no_grad(y$mul_(2)) * y, list(x * 1))
  )
  gradient <- function(fn) {
    x <- torch_tensor(c(0.5, 2), requires_grad = TRUE)
    y <- fn(x)
    list(y, autograd_grad(y$sum(), x))
  }
  for (case in cases) {
    fn <- rlang::new_function(alist(x = ), case) # nolint: spaces_inside_linter.
    traced <- with_no_grad(jit_trace(fn, torch_ones(2)))
    for (script in list(traced, traced, traced, jit_unserialize(jit_serialize(traced)))) {
      expect_same_tensors(gradient(script), gradient(fn), deparse1(case))
    }
  }
})

test_that("changes to parameters and buffers are recorded, and not made by tracing", {
  stateful <- nn_module(
    initialize = function() {
      self$gain <- nn_parameter(torch_tensor(3))
      self$total <- nn_buffer(torch_zeros(1))
      self$calls <- nn_buffer(torch_zeros(1), persistent = FALSE)
    },
    forward = function(x) {
      with_no_grad(self$gain$clamp_(max = 5))
      self$total <- self$total + x$sum()
      self$calls$add_(1)
      self$gain * self$total
    }
  )
  model <- stateful()
  traced <- jit_trace(model, torch_ones(2))
  expect_tensor(torch_cat(model$buffers), c(0, 0))
  expect_named(traced$state_dict(), c("gain", "total"))
  traced(torch_ones(3))
  result <- traced(torch_ones(4))
  expect_tensor(result, 21)
  expect_tensor(torch_cat(traced$buffers), c(7, 2))
  result$backward()
  expect_tensor(model$gain$grad, 7)
})

test_that("a gradient that is defined in R gets a warning that names the place", {
  twice <- autograd_function(function(ctx, x) x * 2, function(ctx, grad) grad * 2)
  expect_warning(
    jit_trace(function(x) twice(x), torch_ones(2)), "gradient.*twice\\(x\\)",
    class = "torch_trace_warning"
  )
})

test_that("lists, tuples and NULL pass in and out", {
  fn <- function(pair, parts, none) {
    list(sum = pair[[1]] + pair[[2]], rest = list(parts$a * 2, list(parts$b), none))
  }
  inputs <- function(n) {
    list(jit_tuple(list(torch_ones(n), torch_randn(n))), list(a = torch_ones(1), b = tt(n)), NULL)
  }
  expect_general_trace(fn, inputs(2), inputs(3))

  constant <- function(x) list(x, 3L, "label")
  expect_error(jit_trace(constant, tt(1)), "strict = FALSE", class = "type_error")
  expect_identical(jit_trace(constant, tt(1), strict = FALSE)(tt(2))[-1], list(3L, "label"))
})

test_that("an example given twice is two inputs, and is not changed", {
  x <- torch_ones(2)
  traced <- jit_trace(function(...) ..1$sub_(..2), x, x)
  expect_tensor(x, c(1, 1))
  expect_tensor(traced(first = tt(c(5, 7)), second = x), c(4, 6))
})

test_that("methods are traced by name, and modes may give different structures", {
  coder <- nn_module(
    initialize = function() self$fc.1 <- nn_linear(2, 1),
    encode = function(x) self$fc.1(x),
    forward = function(x) if (self$training) list(self$encode(x), x) else self$encode(x)
  )
  model <- coder()
  x <- torch_randn(3, 2)
  traced <- jit_trace_module(model, forward = list(x), encode = x)
  expect_true(model$training)
  for (script in list(traced, jit_unserialize(jit_serialize(traced)))) {
    expect_same_tensors(script$encode(x), model$encode(x))
    expect_same_tensors(script$train()(x), model$train()(x))
    expect_same_tensors(script$eval()(x), model$eval()(x))
  }
  frozen <- jit_trace(model, x, respect_mode = FALSE)
  expect_same_tensors(frozen$train()(x), model(x))
  expect_error(jit_trace_module(model, decode = list(x)), "decode", class = "value_error")
  expect_error(jit_trace_module(model, list(x)), "name each", class = "value_error")
})

test_that("names that a saved file could not hold are refused", {
  model <- nn_linear(2, 1)
  model$global <- nn_relu()
  expect_error(jit_trace(model, torch_ones(2)), "`global` is a keyword", class = "value_error")
  expect_error(jit_trace(function(x) list(class = x, all = list(x)), tt(1)), "keyword")
  expect_error(jit_trace(function(x) list(a.b = x, all = list(x)), tt(1)), class = "value_error")
  expect_general_trace(function(class) list(class = class, a.b = -class), list(tt(1)), list(tt(2)))
})

test_that("forward hooks are recorded", {
  model <- nn_identity()
  nn_register_forward_hook(model, function(module, input, output) output * 2)
  expect_tensor(jit_trace(model, tt(1))(tt(3)), 6)
})

test_that("a child that was set to the other mode stays in it", {
  model <- nn_sequential(nn_dropout()$eval())
  expect_tensor(jit_trace(model, torch_ones(20))(torch_ones(20)), rep(1, 20))
  expect_false(model[[1]]$training)
})

test_that("script code inside a trace keeps its branches and its parameters", {
  code <- jit_compile(c("def flip(x):", "  return -x if bool(x.sum() < 0) else x / x.size(0)"))
  expect_general_trace(function(x) code$flip(x) + 1, list(tt(c(-1, -2))), list(tt(c(1, 2, 3))))

  outer <- nn_sequential(jit_trace(jit_network(), torch_randn(2, 2, 4, 4)), nn_tanh())$eval()
  x <- torch_randn(3, 2, 5, 5)
  expect_general_trace(outer, list(torch_randn(2, 2, 4, 4)), list(x))
  jit_trace(outer, x)(x)$sum()$backward()
  expect_tensor(outer$parameters[["0.4.bias"]]$grad, colSums(1 - as_array(outer(x))^2))
})

test_that("a failure leaves the tracer off, and one that is caught leaves it on", {
  x <- torch_ones(2)
  layer <- nn_linear(2, 1)
  expect_error(jit_trace(function(x) stop("mine"), x), "mine")
  expect_error(jit_trace(function(x) x$view(3), x), class = "runtime_error")
  expect_error(jit_trace(function(x) layer(x), x), "needs gradients", class = "torch_error")
  expect_error(jit_trace(function(x) jit_trace(exp, x), x), "already", class = "runtime_error")
  expect_error(jit_trace(function(x) x$sum()$backward(), x), class = "not_implemented_error")
  expect_error(jit_trace(function(x) mean, x), "must return", class = "type_error")
  expect_error(jit_trace(exp, 1), "must be tensors", class = "type_error")
  expect_error(jit_trace(exp, x, x), "do not fit", class = "type_error")
  expect_error(jit_trace(nn_linear, x), "generator", class = "type_error")
  expect_identical(callCC(function(leave) jit_trace(function(x) leave("left"), x)), "left")
  layer(x)$backward()
  expect_tensor(layer$bias$grad, 1)

  forgiving <- function(x) {
    try(x$view(7), silent = TRUE)
    try(torch_cat(list(x, layer$weight)), silent = TRUE)
    x * 2
  }
  expect_general_trace(forgiving, list(x), list(x))
})

test_that("a write reaches its base through an operator that returned its input", {
  for (same in list(function(x) nnf_dropout(x, training = FALSE), function(x) x$type_as(x))) {
    fn <- function(x) {
      y <- x * 1
      same(y[1])$add_(1)
      y
    }
    expect_right_trace(fn, torch_ones(2, 3), rep(list(torch_zeros(4, 2)), 3))
  }
})
