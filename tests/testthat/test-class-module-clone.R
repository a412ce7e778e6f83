test_that("a shallow copy has its own fields and shares tensors and children", {
  m <- two_scalers()
  m$label <- "old"
  copy <- m$clone()
  copy$label <- "new"
  copy$training <- FALSE
  copy$extra <- nn_parameter(torch_ones(1))
  expect_identical(class(copy), class(m))
  expect_identical(list(m$label, m$training, m$extra), list("old", TRUE, NULL))
  expect_same(copy$bias, m$bias)
  expect_same(copy$first, m$first)
})

test_that("a deep copy is independent, with the same roles and no gradients", {
  m <- two_scalers()
  m$first$weight$requires_grad <- FALSE
  m$plain <- torch_ones(1)
  m(torch_ones(2))$sum()$backward()
  copy <- clone_module(m, deep = TRUE)
  with_no_grad(for (x in c(m$parameters, m$buffers)) x$zero_())
  expect_tensor(copy(torch_ones(2)), c(13, 28))
  expect_tensor(copy$scratch, 7)
  expect_named(copy$state_dict(), names(m$state_dict()))
  expect_true(is_nn_parameter(copy$bias) && copy$bias$is_leaf && copy$bias$requires_grad)
  expect_false(copy$first$weight$requires_grad)
  expect_true(is_undefined_tensor(copy$bias$grad))
  expect_same(copy$plain, m$plain)
})

test_that("ties and references within the module point into the copy", {
  m <- two_scalers()
  m$second$weight <- m$first$weight
  m$again <- m$first
  m$listed <- list(layer = m$first, none = NULL, inner = list(m$bias))
  m$first$owner <- attr(m, "module")
  copy <- m$clone(deep = TRUE)
  expect_not_same(copy$first$weight, m$first$weight)
  expect_same(copy$second$weight, copy$first$weight)
  expect_same(copy$again, copy$first)
  expect_same(copy$listed, list(layer = copy$first, none = NULL, inner = list(copy$bias)))
  expect_same(copy$first$owner, attr(copy, "module"))
})

test_that("inherited, private and active members belong to the copy", {
  parent <- nn_module(
    get = function() private$read(), private = list(read = function() self$value),
    active = list(twice = function() 2 * self$value)
  )
  m <- nn_module(inherit = parent, value = 1, forward = function() c(super$get(), self$twice))()
  copy <- m$clone()$clone(deep = TRUE)
  copy$value <- 5
  expect_identical(list(m(), copy()), list(c(1, 2), c(5, 10)))
})

test_that("R6 fields are cloned, and finalize_deep_clone() runs on finished copies", {
  counter <- R6::R6Class(public = list(n = 0))
  finishing <- nn_module(
    inherit = scaler,
    private = list(finalize_deep_clone = function() self$finished <- self$weight)
  )
  m <- nn_sequential(finishing())
  m$counter <- counter$new()
  copy <- m$clone(deep = TRUE)
  copy$counter$n <- 1
  expect_identical(m$counter$n, 0)
  expect_null(m[[1]]$finished)
  expect_same(copy[[1]]$finished, copy[[1]]$weight)
})

test_that("replace_values = FALSE copies children but not tensors", {
  m <- two_scalers()
  copy <- m$clone(deep = TRUE, replace_values = FALSE)
  expect_not_same(copy$first, m$first)
  expect_same(copy$parameters, m$parameters)
})

test_that("bad arguments are refused", {
  expect_error(clone_module(scaler), "generator", class = "type_error")
  expect_error(scaler()$clone(deep = "yes"), "deep", class = "type_error")
})
