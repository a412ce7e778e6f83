test_that("parameter lists and dicts have PyTorch's state", {
  x <- tt(c(1, 2))
  m <- nn_module_dict(list(
    list = nn_parameter_list(list(x, x * 2)), dict = nn_parameter_dict(list(b = x + 1))
  ))
  m$list$append(x * 3)$extend(list(x * 4))
  m$list[[2]] <- x * 5
  m$list[[5]] <- x * 6
  m$dict$update(list(c = x + 2, b = x + 3))
  m$dict[["d"]] <- x + 4
  m$dict$a <- x + 5
  m$dict$c <- NULL
  Reduce(`*`, c(as.list(m$list), as.list(m$dict)))$sum()$backward()
  ours <- lapply(m$parameters, function(parameter) list(parameter, parameter$grad))
  expect_matches_pytorch(ours, x = x, c(
    "m = nn.Module(); m.list = nn.ParameterList([x, x * 2])",
    "m.dict = nn.ParameterDict(dict(b=x + 1))",
    "m.list.append(x * 3).extend([x * 4, x * 6]); m.list[1] = x * 5",
    "m.dict.update(dict(b=x + 3, d=x + 4, a=x + 5))",
    "math.prod(m.parameters()).sum().backward()",
    "{name: [p, p.grad] for name, p in m.named_parameters()}"
  ))
  expect_identical(c(length(m$list), length(m$dict)), c(5L, 3L))
  expect_named(m$dict, c("b", "d", "a"))
  expect_false(x$requires_grad || is_nn_parameter(x))
  copy <- torch_load(torch_serialize(m$clone(deep = TRUE)))$double()
  expect_tensor(copy$list[[2]], c(5, 10), "float64")
  expect_tensor(copy$dict[[3]], c(6, 7), "float64")
})

test_that("a given parameter stays tied, and a parametrized one keeps its place", {
  layer <- scaler()
  held <- nn_parameter_list(list(tt(-3), layer$weight))
  expect_same(held[[2]], layer$weight)
  nn_utils_register_parametrization(held, "0", nn_relu())
  expect_identical(lapply(as.list(held), as.numeric), list(`0` = 0, `1` = c(1, 2)))
})

test_that("a module with them is traced and compiled", {
  generator <- nn_module(
    initialize = function() {
      self$scales <- nn_parameter_list(list(torch_randn(2), torch_randn(2)))
      self$shifts <- nn_parameter_dict(list(a = torch_randn(2)))
    },
    forward = function(x) {
      for (i in seq_along(self$scales)) x <- x * self$scales[[i]]
      x + self$shifts$a
    }
  )
  m <- generator()
  expect_tensor(jit_trace(m, tt(c(1, 1)))(tt(c(2, 3))), as.numeric(m(tt(c(2, 3)))))
  expect_replayed(rounds = 5L, function(compile) {
    net <- compile(generator())
    function(round) {
      if (round == 3L) net$scales$append(torch_randn(2))
      net(torch_randn(2))
    }
  })
})

test_that("what is no tensor, or has no name or place, is refused", {
  expect_error(nn_parameter_list(list(tt(1), 2)), "values\\[\\[2\\]\\]", class = "type_error")
  expect_error(nn_parameter_list(tt(1)), "`values`", class = "type_error")
  expect_error(nn_parameter_dict(list(tt(1))), "needs a name", class = "value_error")
  expect_error(nn_parameter_list()[[1]], "no parameter at position 1", class = "index_error")
})
