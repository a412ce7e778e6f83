product_dtype <- function() dtype_name(torch_ones(1, 1)$mm(torch_ones(1, 1))$dtype)

test_that("outputs, losses and gradients under autocast are PyTorch's", {
  torch_manual_seed(1)
  x <- torch_randn(4, 3)
  y <- torch_randn(4, 2)
  for (dtype in c("bfloat16", "float16")) {
    w <- torch_randn(2, 3, requires_grad = TRUE)
    with_autocast(device_type = "cpu", dtype = dtype, {
      output <- nnf_linear(x, w)
      loss <- nnf_mse_loss(output, y)
    })
    loss$backward()
    expect_matches_pytorch(list(output, loss, w$grad), "
      with torch.autocast('cpu', getattr(torch, dtype)):
          output = F.linear(x, w)
          loss = F.mse_loss(output, y)
      loss.backward()
      [output, loss, w.grad]
    ", x = x, y = y, w = w, dtype = dtype)
  }
})

test_that("regions nest, and end however they are left", {
  with_autocast(device_type = "cpu", {
    expect_identical(product_dtype(), "bfloat16")
    with_autocast(device_type = "cpu", enabled = FALSE, expect_equal(product_dtype(), "float32"))
    with_autocast(device_type = "cpu", dtype = "float16", expect_equal(product_dtype(), "float16"))
    expect_identical(product_dtype(), "bfloat16")
  })
  expect_error(with_autocast(stop("left"), device_type = "cpu"), "left")
  inside <- function() {
    local_autocast("cpu")
    product_dtype()
  }
  expect_identical(inside(), "bfloat16")
  context <- set_autocast("cpu")
  expect_identical(product_dtype(), "bfloat16")
  unset_autocast(context)
  unset_autocast(NULL)
  expect_identical(product_dtype(), "float32")
  expect_identical(with_autocast(product_dtype(), device_type = "cuda"), "float32")
})

test_that("a parameter's cached copy is never stale", {
  w <- torch_ones(1, 1, requires_grad = TRUE)
  product <- function() torch_ones(1, 1)$mm(w)
  local_autocast("cpu")
  with_no_grad(product())
  product()$backward()
  optim_sgd(w, lr = 0.5)$step()
  expect_identical(product()$item(), 0.5)
  with_no_grad(w$fill_(3))
  expect_identical(product()$item(), 3)
  half <- with_autocast(product(), device_type = "cpu", dtype = "float16")
  expect_identical(dtype_name(half$dtype), "float16")
  expect_identical(dtype_name(product()$dtype), "bfloat16")
})

test_that("bad arguments are refused and leave autocast off", {
  expect_error(with_autocast(1), "`device_type` is missing", class = "type_error")
  expect_error(with_autocast(1, "cpu"), "`...`", class = "type_error")
  expect_error(set_autocast("meta"), "`device_type`", class = "value_error")
  expect_error(set_autocast("cpu", torch_int()), "`dtype`", class = "value_error")
  expect_error(set_autocast("cpu", enabled = NA), "`enabled`", class = "type_error")
  expect_error(set_autocast("cpu", cache_enabled = 1), "`cache_enabled`", class = "type_error")
  expect_error(local_autocast("cpu", .env = 1), "`.env`", class = "type_error")
  expect_error(unset_autocast(list()), "`context`", class = "type_error")
  expect_identical(product_dtype(), "float32")
})

test_that("luz trains in mixed precision, with and without a scaler", {
  skip_if_not_installed("luz")
  expected <- gradient_descent(rep(0.1, 5))$coefficients
  for (enabled in c(TRUE, FALSE)) {
    seen <- NULL
    watch <- luz::luz_callback(
      on_train_batch_begin = function() seen <<- product_dtype(),
      on_train_batch_before_backward = function() seen <<- c(seen, product_dtype())
    )
    mixed <- luz::luz_callback_mixed_precision(enabled = enabled)
    fitted <- fit_linear(5, callbacks = list(mixed, watch()))
    expect_identical(seen, c("bfloat16", "float32"))
    expect_equal(coefficients_of(fitted), expected, tolerance = 0.01)
  }
})
