test_that("hooks change what a state dict gives and takes", {
  m <- two_scalers()
  events <- character()
  rename <- function(from, to) {
    function(module, state_dict, prefix) {
      names(state_dict)[names(state_dict) == paste0(prefix, from)] <- paste0(prefix, to)
      state_dict
    }
  }
  handles <- list(
    nn_register_state_dict_pre_hook(m$first, function(module, prefix) events <<- c(events, prefix)),
    nn_register_state_dict_post_hook(m$first, rename("weight", "gamma")),
    nn_register_load_state_dict_pre_hook(m$first, rename("gamma", "weight")),
    nn_register_load_state_dict_post_hook(m$first, function(module, incompatible_keys) {
      events <<- c(events, unlist(incompatible_keys), as.numeric(module$weight))
    })
  )
  state <- m$state_dict()
  expect_identical(names(state)[3:4], c("first.gamma", "first.count"))
  state$first.gamma <- tt(c(5, 6))
  expect_message(m$load_state_dict(state[-1], strict = FALSE), "`bias`")
  expect_identical(unname(events), c("first.", "bias", "5", "6"))

  for (handle in handles) handle$remove()
  expect_error(m$load_state_dict(state), "first.weight", class = "value_error")
  m$register_state_dict_pre_hook(function(...) NULL)
  m$register_load_state_dict_pre_hook(function(...) NULL)
  m$register_load_state_dict_post_hook(function(...) NULL)
  expect_identical(names(m$load_state_dict(m$state_dict())$state_dict())[[3]], "first.weight")
  m$register_state_dict_post_hook(function(...) 1)
  expect_error(m$state_dict(), "`hook\\(\\)` must be a named list", class = "type_error")
})

test_that("extra state goes through a state dict, under PyTorch's key", {
  tagger <- nn_module(
    initialize = function(levels) self$levels <- levels,
    get_extra_state = function() list(levels = self$levels),
    set_extra_state = function(state) self$levels <- state$levels
  )
  state <- torch_load(torch_serialize(nn_sequential(tagger(c("a", "b")), scaler())$state_dict()))
  expect_named(state, c("0._extra_state", "1.weight", "1.count"))
  other <- nn_sequential(tagger("z"), scaler())
  expect_error(other$load_state_dict(state[-1]), "`0._extra_state`", class = "value_error")
  expect_error(other$load_state_dict(state[-2]), "`1.weight`", class = "value_error")
  expect_identical(other[[1]]$levels, "z")
  expect_identical(other$load_state_dict(state)[[1]]$levels, c("a", "b"))
})
