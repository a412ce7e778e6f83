# Compiled functions and modules in files and other processes, and the memory that they hold.

copying_ways <- list(
  rds = function(x) unserialize(serialize(x, NULL)),
  ours = function(x) torch_load(torch_serialize(x)),
  clone = function(x) if (is_nn_module(x)) x$clone(deep = TRUE) else x
)

test_that("a copy of a compiled module is compiled, and has recordings of its own", {
  x <- torch_randn(4, 3)
  for (copy_of in copying_ways) {
    net <- torch_compile(nn_sequential(torch_compile(nn_linear(3, 2)), nn_tanh()))
    for (i in 1:2) net(x)
    copy <- copy_of(net)
    nn_init_ones_(copy[[1]]$weight)
    nn_init_zeros_(copy[[1]]$bias)
    for (i in 1:3) expect_tensor(copy(x), tanh(matrix(rowSums(as_array(x)), 4, 2)))
    expect_identical(c(replay_count(net), replay_count(copy)), c(1, 2))
  }
})

test_that("a copy of a compiled function is compiled", {
  for (copy_of in copying_ways[c("rds", "ours")]) {
    home <- list2env(list(w = tt(2)), parent = globalenv())
    f <- torch_compile(evalq(function(x) x * w, home))
    for (i in 1:2) f(tt(1))
    copy <- copy_of(f)
    for (i in 1:3) expect_tensor(copy(tt(i)), 2 * i)
    expect_identical(replay_count(copy), 2)
  }
})

test_that("no recording and nothing that one watches is saved", {
  generator <- nn_module(forward = function(x, more) x * more$k, parent_env = globalenv())
  net <- torch_compile(generator())
  more <- list2env(list(k = 2, secret = strrep("private", 2L), bulk = stats::runif(1e5)))
  size <- length(serialize(net, NULL))
  for (i in 1:2) net(tt(1), more)
  expect_identical(replay_count(net), 1)
  for (bytes in list(serialize(net, NULL), torch_serialize(net))) {
    expect_length(grepRaw(more$secret, bytes), 0L)
  }
  expect_lt(length(serialize(net, NULL)), size + 20000)
})

test_that("compiled code replays in another process", {
  net <- torch_compile(nn_linear(3, 2))
  f <- torch_compile(torch_sin)
  x <- torch_randn(4, 3)
  for (i in 1:2) expected <- as_array(f(net(x)))
  outcome <- in_new_process(args = list(net, f, x), function(net, f, x) {
    for (i in 1:3) y <- f(net(x))
    list(as_array(y), y$grad_fn$name)
  })
  expect_identical(outcome, list(expected, "CompiledBackward"))
})

test_that("a fork replays what its parent has recorded, and records more", {
  skip_on_os("windows")
  outcomes <- in_new_process(function() {
    f <- torch_compile(function(...) (torch_cat(list(...)) * 2)$sum()$item())
    # As in a fork. Another number of threads would need another recording.
    torch_set_num_threads(1)
    one <- torch_ones(1)
    f(one)
    parallel::mclapply(1:2, mc.cores = 2L, function(i) {
      values <- c(f(one * i), f(one * i, one), f(one * i, one * 2))
      c(values, rlang::wref_value(environment(f)$replays_)$count)
    })
  })
  expect_identical(outcomes, list(c(2, 4, 6, 2), c(4, 6, 8, 2)))
})

test_that("a loader's workers get the globals that a compiled function uses", {
  values <- in_new_process(function() {
    evalq(envir = globalenv(), {
      k <- 3
      transform <- torch_compile(function(x) x * k)
      data <- dataset(.getitem = function(i) transform(torch_tensor(i)), .length = function() 4)()
      as.numeric(coro::collect(dataloader(data, batch_size = 4, num_workers = 1))[[1]])
    })
  })
  expect_identical(values, 1:4 * 3)
})

test_that("few recordings are kept, and they hold no argument", {
  collect <- function() for (i in 1:2) gc()
  collect()
  before <- live_bytes()
  f <- torch_compile(function(x, k) (x * k)$sum())
  for (k in 1:19) f(torch_ones(2^20), k)
  f(torch_ones(2^20), k)
  expect_identical(replay_count(f), 1)
  expect_length(replays_of(environment(f), environment(f)$.function)$recordings, 16L)
  rm(f)
  collect()
  expect_lt(live_bytes() - before, 2^20)
})

test_that("a compiled module that is dropped frees its tensors", {
  collect <- function() for (i in 1:2) gc()
  collect()
  before <- live_bytes()
  local({
    net <- torch_compile(nn_linear(1024, 1024))
    for (i in 1:2) net(torch_ones(1, 1024))$sum()$backward()
    expect_identical(replay_count(net), 1)
  })
  collect()
  expect_lt(live_bytes() - before, 2^20)
})
