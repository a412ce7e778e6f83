test_that("a sequence runs its modules in order and names them as PyTorch does", {
  m <- nn_sequential(dropped = two_scalers(), !!!list(scaler(c(2, 3))))
  reference <- c(python_two_scalers, "s = nn.Sequential(m, Scaler([2., 3.]))")
  x <- torch_tensor(c(1, -1))
  expect_matches_pytorch(m(x), c(reference, "s(x)"), x = x)
  expect_matches_pytorch(names(m$state_dict()), c(reference, "list(s.state_dict())"))
  expect_same(nn_sequential()(x), x)
  expect_named(nn_sequential(scaler(), NULL, scaler())$children, c("0", "2"))
})

test_that("sequences and lists can be measured, indexed and looped over", {
  layers <- list(scaler(1), scaler(2), scaler(3))
  for (m in list(nn_sequential(!!!layers), nn_module_list(layers))) {
    expect_identical(length(m), 3L)
    expect_same(m[[1]], layers[[1]])
    expect_same(m[["1"]], layers[[2]])
    expect_same(unname(as.list(m)), layers)
    m[[3]] <- layers[[1]]
    m[[4]] <- layers[[2]]
    expect_identical(sapply(m, function(x) x$weight$item()), c(`0` = 1, `1` = 2, `2` = 1, `3` = 2))
    expect_error(m[[6]] <- layers[[1]], class = "index_error")
    expect_error(m[[1]] <- 1, "value", class = "type_error")
  }
  expect_identical(length(nn_sequential), 1L)
})

test_that("a part of a sequence is a sequence that shares its modules", {
  m <- nn_sequential(scaler(2), scaler(3), scaler(5))
  expect_s3_class(m[2:3], "nn_sequential")
  expect_tensor(m[2:3](torch_ones(1)), 15)
  expect_tensor(m[-2](torch_ones(1)), 10)
  expect_same(m[3][[1]], m[[3]])
  for (i in list(4, NA, c(-1, 1), "x")) expect_error(m[i], class = "index_error")
})

test_that("a list grows", {
  m <- nn_module_list()
  m$append(scaler(1))$extend(list(scaler(2), scaler(3)))
  m$insert(1, scaler(4))
  m$insert(5, scaler(5))
  m$extend(nn_module_list(list(scaler(6))))
  expect_named(m$parameters, paste0(0:5, ".weight"))
  expect_tensor(torch_cat(unname(m$parameters)), c(4, 1, 2, 3, 5, 6))
  m[[1]] <- NULL
  expect_length(m$append(scaler()), 6)
  expect_error(m$insert(0, scaler()), "index", class = "value_error")
  expect_error(m$extend(list(scaler(), 1)), "modules\\[\\[2", class = "type_error")
  expect_length(m, 6)
})

test_that("a dict keeps its names and has no class of its own", {
  m <- nn_module_dict(list(b = scaler(2), a = scaler(3)))
  expect_identical(class(m), "nn_module")
  expect_named(m$parameters, c("b.weight", "a.weight"))
  expect_tensor(m[["a"]](torch_ones(1)), 3)
  expect_error(nn_module_dict(), "dict", class = "type_error")
  expect_error(nn_module_dict(list(scaler())), "name", class = "value_error")
  expect_error(nn_module_dict(list(a = scaler(), a = scaler())), "name", class = "value_error")
})

test_that("a dict acts as a named list, also in a subclass or a copy", {
  layers <- list(a = nn_relu(), b = nn_tanh())
  heads <- nn_module(inherit = nn_module_dict, initialize = function() super$initialize(layers))
  dict <- nn_module_dict(layers)
  for (m in list(dict, heads(), dict$clone(deep = TRUE), unserialize(serialize(dict, NULL)))) {
    expect_identical(length(m), 2L)
    expect_identical(names(m), c("a", "b"))
    expect_identical(sapply(m, function(x) class(x)[[1]]), c(a = "nn_relu", b = "nn_tanh"))
  }
  expect_same(as.list(dict["b"]), layers["b"])
  expect_identical(length(nn_module_dict(list())), 0L)
  for (other in c(nn_module_dict, nn_relu())) expect_identical(length(other), 1L)
})

test_that("a part of a list is a list that shares its modules", {
  m <- nn_module_list(list(scaler(2), scaler(3)))
  expect_s3_class(m[2], "nn_module_list")
  expect_same(as.list(m[-1]), list(`0` = m[[2]]))
  expect_error(m[3], class = "index_error")
  expect_error(scaler()[1], "Use `[[`", fixed = TRUE, class = "type_error")
})

test_that("containers take modules only", {
  expect_error(nn_sequential(scaler(), torch_exp), "..2.*module", class = "type_error")
  expect_error(nn_sequential(scaler), "generator", class = "type_error")
  expect_error(nn_module_list(scaler()), "list of modules", class = "type_error")
})

test_that("a sequence can be subclassed", {
  block <- nn_module("block", inherit = nn_sequential, initialize = function(n) {
    super$initialize(scaler(n), scaler(n))
    self$add_module("last", scaler(length(self) + 0))
  })
  expect_tensor(block(3)(torch_ones(1)), 18)
})

test_that("pruning drops the last children and shares the rest", {
  m <- nn_sequential(scaler(2), scaler(3), scaler(5))
  expect_tensor(nn_prune_head(m)(torch_ones(1)), 6)
  expect_same(nn_prune_head(m, 2)$children, m$children[1])
  expect_error(nn_prune_head(m, 3), "head_size", class = "value_error")
  expect_error(nn_prune_head(scaler(), 1), "no child", class = "value_error")
  expect_error(nn_prune_head(1, 1), "module", class = "type_error")

  add <- nn_module(forward = function(x, y) x + y)
  pruned <- nn_prune_head(nn_module_dict(list(add = add(), scale = m, head = scaler())), 1)
  expect_identical(class(pruned), c("nn_sequential", "nn_module"))
  expect_named(pruned$children, c("add", "scale"))
  expect_tensor(pruned(torch_ones(1), y = 1), 60)
})
