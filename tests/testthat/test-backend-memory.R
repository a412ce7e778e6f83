counters <- function() {
  gc()
  gc()
  memory_counters()
}

# Left alone, the budget follows the time that collections take.
budget <- .Call(ffi_cpu_budget_swap, 32 * 2^20)
withr::defer(.Call(ffi_cpu_budget_swap, budget))

test_that("a tensor is freed with its R object", {
  before <- counters()
  x <- torch_zeros(1000)
  view <- x[1:10]
  during <- counters()
  expect_equal(during$tensors - before$tensors, 2)
  expect_equal(during$cpu_bytes_held - before$cpu_bytes_held, 4000)
  rm(x, view)
  expect_equal(counters()[1:4], before[1:4])
})

test_that("garbage is collected long before it fills memory", {
  before <- counters()
  x <- torch_zeros(1e6)
  peak <- 0
  for (i in 1:300) {
    x + i
    peak <- max(peak, memory_counters()$cpu_bytes_live)
  }
  expect_lt(peak - before$cpu_bytes_live, 100 * 2^20)
  expect_lte(memory_counters()$full_collections - before$full_collections, 1)
})

test_that("garbage that outlives a minor collection is collected too", {
  peak <- in_new_process(function() {
    set_cpu_allocator_config(32, TRUE, 256, 65536)
    recent <- list()
    peak <- 0
    for (i in 1:200) {
      recent[[i %% 5 + 1]] <- torch_empty(2.5e6)
      peak <- max(peak, torch:::memory_counters()$cpu_bytes_live)
    }
    peak
  })
  expect_lt(peak, 250 * 2^20)
})

test_that("memory that only a graph holds counts as well", {
  before <- counters()$cpu_bytes_live
  x <- torch_zeros(1e6, requires_grad = TRUE)
  peak <- 0
  for (i in 1:100) {
    aten("logsumexp", aten("softmax", x, 0), 0)
    peak <- max(peak, memory_counters()$cpu_bytes_live)
  }
  expect_lt(peak - before, 150 * 2^20)
})

test_that("R functions that a graph held are let go with it", {
  before <- counters()
  double <- autograd_function(function(ctx, x) {
    y <- x * 2
    ctx$save_for_backward(x, y)
    y
  }, function(ctx, grad) list(x = grad * 2))
  hook <- function(grad) NULL
  local({
    x <- torch_ones(100, requires_grad = TRUE)
    x$register_hook(hook)
    unused <- double(x)
    double(x)$sum()$backward()
    expect_gte(memory_counters()$callbacks - before$callbacks, 2)
  })
  expect_equal(counters()[1:4], before[1:4])
})

test_that("a tensor that only a finalizer can reach still works", {
  seen <- NULL
  local({
    holder <- new.env()
    holder$x <- tt(7)
    reg.finalizer(holder, function(holder) seen <<- holder$x$item())
  })
  gc()
  expect_identical(seen, 7)
})

test_that("the binding protects what it allocates", {
  x <- tt(matrix(c(3, 1, 2, 6, 5, 4), 2), requires_grad = TRUE)
  x$register_hook(function(grad) grad * 2)
  adam <- optim_adam(list(x), lr = 1)
  work <- function() {
    largest <- x$max(dim = 2)
    (1 - x[, c(1, 3)])$sum()$backward()
    list(largest, unserialize(serialize(x, NULL))$dtype, x$device, x$grad_fn, x$size() == 2)
  }
  environment(work) <- environment()
  work()
  gctorture2(step = 40)
  withr::defer(gctorture(FALSE))
  result <- work()
  adam$step()
  gctorture(FALSE)
  expect_tensor(result[[1]][[2]], c(3, 2))
  expect_tensor(x$grad, matrix(c(-4, -4, 0, 0, -4, -4), 2))
  expect_tensor(x, matrix(c(4, 2, 2, 6, 6, 5), 2))
})

test_that("a deepened collection frees a tensor that has outlived a minor one", {
  left <- in_new_process(function() {
    vapply(1:4, function(round) {
      x <- torch_empty(1e5)
      gc(full = FALSE)
      rm(x)
      torch:::deepen_next_collection()
      gc(full = FALSE)
      torch_memory_usage()$live[[1L]]
    }, 0)
  })
  expect_lt(max(left), 4e5)
})
