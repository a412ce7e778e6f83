test_that("lookup is exact, and positions count children from 1", {
  m <- two_scalers()
  expect_null(m$bia)
  expect_null(m[["nothing"]])
  expect_same(m[["bias"]], m$bias)
  expect_same(m[[2]], m$second)
  expect_same(attr(m, "module")[[1]], m$first)
  for (i in list(0, 3, -1, 1.5, NA_real_)) expect_error(m[[i]], class = "index_error")
  for (i in list(1:2, c("a", "b"), NULL)) expect_error(m[[i]], "`i`", class = "type_error")
  expect_true(all(c("forward", "train") %in% names(m)))
  expect_setequal(utils::.DollarNames(m, "^[fb][iou]"), c("first", "forward", "bias", "buffers"))
})

test_that("anything but a parameter, buffer or module is a plain field", {
  m <- scaler()
  fields <- list(
    tensor = torch_ones(1), generator = scaler, modules = list(scaler()), none = NULL,
    plain = function(x) x + 1, exported = torch_exp, parent = attr(m, "module")
  )
  names(fields) <- paste0("a_", names(fields))
  for (name in names(fields)) m[[name]] <- fields[[name]]
  for (name in names(fields)) expect_same(m[[name]], fields[[name]])
  expect_named(m$parameters, "weight")
  expect_length(m$children, 0)
  expect_tensor(m$a_exported(m$a_plain(torch_zeros(1))), exp(1))
})

test_that("a replacement keeps its position, and a name belongs to one kind of member", {
  m <- two_scalers()
  m$first <- scaler(c(5, 6))
  m$second$weight <- nn_parameter(torch_ones(2))
  expect_named(m$children, c("first", "second"))
  expect_tensor(m(torch_ones(2)), c(15, 26))
  m$bias <- nn_buffer(torch_zeros(2))
  m$scratch <- nn_parameter(torch_zeros(1))
  expect_named(m$named_parameters(FALSE), "scratch")
  expect_named(m$named_buffers(FALSE), c("mean", "bias"))
  expect_identical(m$.__enclos_env__$private$non_persistent_buffers_, character())
})

test_that("assigning over a registered member takes effect or is an error", {
  m <- two_scalers()
  m$mean <- m$mean * 2
  m$scratch <- torch_tensor(8)
  expect_tensor(m$buffers$mean, c(1, 0.5))
  expect_tensor(m$buffers$scratch, 8)
  expect_false("scratch" %in% names(m$state_dict()))
  expect_error(m$bias <- torch_ones(2), "nn_parameter", class = "type_error")
  expect_error(m$mean <- 1, "buffer `mean`", class = "type_error")
  expect_error(m$first <- identity, "module `first`", class = "type_error")

  m$late <- "field"
  m$late <- scaler()
  for (name in c("bias", "mean", "first", "late")) {
    m[[name]] <- NULL
    expect_null(m[[name]])
  }
  expect_named(m$state_dict(), c("second.weight", "second.count"))
})

test_that("nested assignment works", {
  m <- nn_module(initialize = function() self$features <- nn_sequential(scaler(), scaler()))()
  m$features$`0` <- scaler(c(3, 3))
  m$features[[2]]$weight <- nn_parameter(torch_tensor(c(2, 5)))
  with_no_grad(m$features[[2]]$weight[1] <- 4)
  expect_tensor(m$features(torch_ones(2)), c(12, 15))
  expect_named(m$features$children, c("0", "1"))
})

test_that("a method can be replaced by a function only", {
  m <- scaler()
  m$forward <- function(x) "new"
  expect_identical(m(1), "new")
  expect_error(m$to <- 3, "method", class = "value_error")
})

test_that("the register methods take computed names", {
  m <- nn_module()()
  m$add_module(100000, scaler())
  m$register_module("b", attr(scaler(), "module"))
  m$register_parameter("p", nn_parameter(torch_ones(1)))
  m$register_parameter("absent", NULL)
  m$register_buffer("kept", torch_ones(1))
  m$register_buffer("cache", torch_ones(1), persistent = FALSE)
  m$cache[1] <- 2
  expect_named(
    m$state_dict(), c("p", "kept", "100000.weight", "100000.count", "b.weight", "b.count")
  )
  expect_tensor(m$b(torch_ones(2)), c(1, 2))
  expect_error(m$add_module("x", 1), "module", class = "type_error")
  expect_error(m$add_module("x", scaler), "generator", class = "type_error")
  expect_error(m$add_module("", scaler()), "name", class = "value_error")
  expect_error(m$register_parameter(NA, torch_ones(1)), "name", class = "type_error")
})

test_that("a module cannot contain itself", {
  m <- two_scalers()
  expect_error(m$first$owner <- m, "itself", class = "value_error")
  expect_error(m$me <- m, "itself", class = "value_error")
  expect_length(m$modules, 3)
})

test_that("assignment on a generator goes to its R6 class", {
  generator <- nn_module(size = 1)
  generator$public_fields$size <- 2
  expect_identical(generator()$size, 2)
})

test_that("a buffer of an R value is a plain field", {
  m <- nn_module(
    initialize = function() {
      self$kind <- nn_buffer("wide")
      self$sizes <- nn_buffer(list(2, 3))
      self$register_buffer("factor", 0.5)
    },
    forward = function(x) if (self$kind == "wide") x * self$factor
  )()
  expect_tensor(m$to(dtype = "float64")$clone(deep = TRUE)(torch_tensor(c(2, 8))), c(1, 4))
  expect_identical(list(m$kind, m$sizes, m$state_dict()), list("wide", list(2, 3), list()))
  expect_error(nn_buffer(list(torch_ones(1))), "`x` is a list of tensors", class = "type_error")
  expect_error(m$register_buffer("a", list(torch_ones(1))), "`tensor`", class = "type_error")
})

test_that("a parameter of R numbers is a floating tensor that learns", {
  weight <- nn_parameter(matrix(1:4, 2))
  expect_tensor(weight, matrix(1:4, 2), "float32")
  expect_true(is_nn_parameter(weight) && weight$requires_grad)
})
