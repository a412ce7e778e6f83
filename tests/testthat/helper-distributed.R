skip_if_no_distributed <- function() {
  skip_if_not(torch_distributed_is_available(), "this backend has no Gloo")
}

# The variables with which a rank finds a store that lasts as long as the calling test.
local_store <- function(.env = parent.frame()) {
  skip_if_no_distributed()
  store <- .Call(ffi_store_serve, "127.0.0.1")
  withr::defer(.Call(ffi_store_stop, store), envir = .env)
  c(
    MASTER_ADDR = "127.0.0.1", MASTER_PORT = as.character(attr(store, "port")),
    TORCHELASTIC_USE_AGENT_STORE = "True", GLOO_SOCKET_IFNAME = ""
  )
}

local_group_of_one <- function(.env = parent.frame()) {
  skip_if_no_distributed()
  withr::local_envvar(GLOO_SOCKET_IFNAME = "")
  torch_distributed_init(
    rank = 0, world_size = 1, local_rank = 0, master_addr = "127.0.0.1", master_port = 0
  )
  withr::defer(torch_distributed_destroy(), envir = .env)
}

# Starting processes is slow, so the tests share them. One that a test has left busy is replaced.
rank_session <- local({
  sessions <- list()
  function(rank) {
    name <- as.character(rank)
    if (is.null(sessions[[name]]) || sessions[[name]]$get_state() != "idle") {
      session <- sessions[[name]] <<- callr::r_session$new(wait_timeout = 300000)
      withr::defer(session$close(), testthat::teardown_env())
    }
    sessions[[name]]
  }
})

# Has `fn(rank, ...)` called in another process, as a member of a new group.
start_rank <- function(rank, world_size, variables, fn, args = list(), timeout = 300) {
  session <- rank_session(rank)
  session$call(
    function(variables, fn, args, timeout) {
      library(torch)
      torch_set_num_threads(1)
      withr::local_envvar(variables)
      torch_distributed_init(timeout = timeout, join_timeout = 300)
      on.exit(torch_distributed_destroy(), add = TRUE)
      do.call(fn, c(torch_distributed_rank(), args), quote = TRUE)
    },
    list(
      c(variables, RANK = rank, LOCAL_RANK = rank, WORLD_SIZE = world_size), at_top_level(fn), args,
      timeout
    )
  )
  session
}

value_of_rank <- function(session) {
  repeat {
    session$poll_process(-1)
    reply <- session$read()
    if (!is.null(reply$error)) stop(reply$error)
    if (isTRUE(reply$code == 200)) {
      return(reply$result)
    }
  }
}

# The values of `fn(rank, ...)` on each rank.
on_ranks <- function(fn, ..., world_size = 2, timeout = 300) {
  variables <- local_store()
  ranks <- seq_len(world_size) - 1L
  lapply(lapply(ranks, start_rank, world_size, variables, fn, list(...), timeout), value_of_rank)
}

# Trains a small network for 50 steps on batches of 16, of which each rank takes its share. Only
# rank 0 starts from the seed that a single process has.
train_on_shares <- function(rank, size = 1, device = "cpu", ...) {
  torch_manual_seed(1)
  x <- torch_randn(50, 16, 1, 6, 6)$to(device = device)
  y <- torch_randn(50, 16, 2)$to(device = device)
  torch_manual_seed(2 + rank)
  model <- nn_sequential(
    nn_conv2d(1, 3, 3), nn_tanh(), nn_flatten(), nn_linear(48, 8), nn_tanh(), nn_linear(8, 2)
  )
  if (size > 1) model <- nn_distributed_data_parallel(model, ...)
  model$to(device = device)
  optimizer <- optim_sgd(model$parameters, lr = 0.1, momentum = 0.9)
  rows <- seq(rank + 1, 16, by = size)
  for (step in 1:50) {
    optimizer$zero_grad(set_to_none = step %% 3 == 0)
    nnf_mse_loss(model(x[step, rows, ..]), y[step, rows, ])$backward()
    optimizer$step()
  }
  lapply(model$state_dict(), function(x) as_array(x$cpu()))
}

largest_gap <- function(x, y) max(abs(unlist(x) - unlist(y)))
