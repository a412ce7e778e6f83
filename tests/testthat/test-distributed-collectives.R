test_that("three ranks reduce, broadcast and gather as base R does", {
  values <- list(c(1, -2, 3), c(4, 5, -6), c(0.5, 8, 9))
  results <- on_ranks(
    function(rank, values) {
      own <- function() torch_tensor(values[[rank + 1L]], dtype = torch_float64())
      ops <- c(sum = "sum", mean = "mean", product = "product", min = "min", max = "max")
      torch_distributed_barrier()
      list(
        reduced = lapply(ops, function(op) as_array(torch_distributed_all_reduce(own(), op))),
        sent = as_array(torch_distributed_broadcast(own(), src = 2)),
        gathered = lapply(torch_distributed_all_gather(own()), as_array),
        objects = torch_distributed_all_gather_object(if (rank > 0L) strrep("x", 100 * rank))
      )
    },
    values,
    world_size = 3
  )
  ops <- list(sum = sum, mean = mean, product = prod, min = min, max = max)
  expected <- list(
    reduced = lapply(ops, function(op) apply(do.call(cbind, values), 1L, op)),
    sent = values[[3L]], gathered = values, objects = list(NULL, strrep("x", 100), strrep("x", 200))
  )
  expect_equal(results, rep(list(expected), 3))
})

test_that("every dtype, and views, scalars and empty tensors, are exchanged in place", {
  dtypes <- c(
    "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "cfloat", "bool"
  )
  results <- on_ranks(
    function(rank, dtypes) {
      exchange <- function(make) {
        summed <- make()
        sent <- make()
        torch_distributed_all_reduce(summed)
        torch_distributed_broadcast(sent, 1)
        list(summed, sent, torch_distributed_all_gather(make())[[2L]])
      }
      whole <- torch_full(c(2, 3), rank + 1)
      torch_distributed_all_reduce(whole[, 2])
      list(
        dtypes = lapply(dtypes, function(dtype) {
          exchange(function() torch_tensor(c(0, rank, 1 + rank))$to(dtype = dtype))
        }),
        scalar = exchange(function() torch_scalar_tensor(rank + 1)$requires_grad_()),
        empty = exchange(function() torch_zeros(0, 3)),
        transposed = exchange(function() torch_tensor(matrix(1:6 * (rank + 1), 2))$t()),
        whole = whole
      )
    },
    dtypes
  )
  first <- results[[1L]]
  for (i in seq_along(dtypes)) {
    expected <- lapply(list(c(0, 1, 3), c(0, 1, 2), c(0, 1, 2)), function(x) {
      torch_tensor(x)$to(dtype = dtypes[[i]])
    })
    expect_identical(
      lapply(first$dtypes[[i]], buffer_from_torch_tensor),
      lapply(expected, buffer_from_torch_tensor),
      label = dtypes[[i]]
    )
  }
  expect_identical(lapply(first$scalar, function(x) x$item()), list(3, 2, 2))
  expect_equal(lapply(first$empty, dim), rep(list(c(0, 3)), 3))
  expect_equal(lapply(first$transposed, as_array), lapply(c(3, 2, 2), `*`, t(matrix(1:6, 2))))
  expect_tensor(first$whole, matrix(c(1, 1, 3, 3, 1, 1), 2))
})

test_that("calls that differ are an error on every rank, and the group goes on", {
  results <- on_ranks(function(rank) {
    refusal <- function(code) tryCatch(code, value_error = conditionMessage)
    x <- torch_ones(2)
    list(
      refusal(torch_distributed_all_reduce(torch_ones(2 + 1000 * rank))),
      refusal(torch_distributed_broadcast(x, src = rank)),
      refusal(if (rank == 0L) torch_distributed_barrier() else torch_distributed_all_gather(x)),
      refusal(nn_distributed_data_parallel(nn_linear(2, 1 + rank))),
      torch_distributed_all_reduce(x)$sum()$item()
    )
  })
  expect_identical(results[[1L]], results[[2L]])
  expect_match(results[[1L]][[1L]], "rank 0 asked for the sum of Float.2. and rank 1 .*1002")
  expect_match(unlist(results[[1L]][2:4]), "Every rank must make the same call")
  expect_identical(results[[1L]][[5L]], 4)
})

test_that("what cannot be exchanged is refused, and the group goes on", {
  local_group_of_one()
  expect_error(torch_distributed_all_reduce(1), "`tensor`", class = "type_error")
  expect_error(torch_distributed_all_reduce(torch_ones(1), "avg"), "`op`", class = "value_error")
  expect_error(torch_distributed_all_reduce(torch_tensor(1L), "mean"), class = "type_error")
  expect_error(torch_distributed_all_reduce(torch_tensor(1i), "max"), class = "type_error")
  expect_error(torch_distributed_all_gather(torch_eye(2)$to_sparse()), class = "type_error")
  expect_error(torch_distributed_broadcast(torch_ones(1, device = "meta")), class = "type_error")
  expect_error(torch_distributed_broadcast(torch_ones(1), 1), "`src`", class = "value_error")
  expect_tensor(torch_distributed_all_reduce(torch_ones(2)), c(1, 1))
})

test_that("an R rank and a PyTorch rank work in one group", {
  skip_if_not(Sys.info()[["sysname"]] == "Linux")
  python <- Sys.getenv("TORCH_TEST_PYTHON")
  skip_if(python == "", "TORCH_TEST_PYTHON does not name a Python with PyTorch")
  variables <- local_store()
  session <- start_rank(0L, 2L, variables, function(rank) {
    result <- list(
      as_array(torch_distributed_all_reduce(torch_tensor(c(1, 2, 3)))),
      as_array(torch_distributed_broadcast(torch_zeros(2, dtype = torch_int64()), 1)),
      as_array(torch_cat(torch_distributed_all_gather(torch_tensor(5)))),
      tryCatch(nn_distributed_data_parallel(nn_linear(1, 1)), error = function(e) class(e)[[1L]])
    )
    torch_distributed_barrier()
    result
  })
  # PyTorch can deadlock when it leaves a group, so this process of its own just ends.
  code <- "
import os, torch, torch.distributed as dist
dist.init_process_group('gloo')
total, gathered = torch.tensor([10., 20., 30.]), [torch.zeros(1), torch.zeros(1)]
dist.all_reduce(total)
dist.broadcast(torch.tensor([7, 8]), 1)
dist.all_gather(gathered, torch.tensor([6.]))
dist.barrier()
print(*total.tolist(), *torch.cat(gathered).tolist(), flush=True)
os._exit(0)"
  variables[c("RANK", "WORLD_SIZE", "GLOO_SOCKET_IFNAME", "LD_LIBRARY_PATH")] <- c(1, 2, "lo", "")
  theirs <- withr::with_envvar(variables, processx::run(python, c("-I", "-c", code), timeout = 300))
  # Some versions of Gloo print a line of their own first.
  expect_match(theirs$stdout, "(^|\n)11.0 22.0 33.0 5.0 6.0\n$")
  expect_equal(
    value_of_rank(session), list(c(11, 22, 33), c(7, 8), c(5, 6), "not_implemented_error")
  )
})
