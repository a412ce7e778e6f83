skip_if_no_distributed()
skip_if_not_installed("ps")

test_that("ranks on two GPUs match one process on the CPU", {
  withr::local_envvar(gpu_variables(c(TORCH_CUDA_CHECK = "false")))
  skip_if(is_real_gpu() && cuda_device_count() < 2L, "there is only one GPU")
  on_device <- function(train, normalize, case) {
    rank <- torch_distributed_rank()
    device <- paste0("cuda:", torch_distributed_local_rank())
    total <- torch_distributed_all_reduce(torch_tensor(rank + 1, device = device))
    gathered <- torch_distributed_all_gather(total)[[2L]]
    cat("half a ")
    message("line")
    if (rank == 1L) warning("from a rank")
    list(
      normalized = normalize(rank, case, device),
      state = train(rank, size = 2, device = device), draw = stats::runif(1),
      facts = list(rank, torch_get_num_threads(), as.character(gathered$device), gathered$item())
    )
  }
  case <- sync_input(sync_cases$unequal)
  output <- utils::capture.output(expect_warning(
    ranks <- torch_distributed_launch(
      at_top_level(on_device), 2,
      list(at_top_level(train_on_shares), at_top_level(sync_steps), case),
      threads = 1
    ),
    "from a rank"
  ))
  expect_as_on_joined_batch(lapply(ranks, `[[`, "normalized"), case)
  expect_identical(intersect(sort(output), paste0("[rank ", 0:1, "] half a line")), c(
    "[rank 0] half a line", "[rank 1] half a line"
  ))
  expect_equal(lapply(ranks, `[[`, "facts"), list(list(0, 1, "cuda:0", 3), list(1, 1, "cuda:1", 3)))
  expect_false(ranks[[1L]]$draw == ranks[[2L]]$draw)
  expect_identical(ranks[[1L]]$state, ranks[[2L]]$state)
  expect_lt(largest_gap(ranks[[1L]]$state, train_on_shares(0)), 1e-5)
})

test_that("a rank can unwrap a model at once, while a slower one has yet to see it connected", {
  skip_unless_linux()
  library <- withr::local_tempfile(fileext = ".so")
  processx::run("cc", c("-shared", "-fPIC", test_path("stand-ins", "late-wake.c"), "-o", library))
  withr::local_envvar(LD_PRELOAD = paste(Sys.getenv("LD_PRELOAD"), library))
  wrap <- function() {
    model <- nn_linear(1, 1, bias = FALSE)
    nn_init_constant_(model$weight, 7 + torch_distributed_rank())
    nn_distributed_data_parallel(model)$unwrap()$weight$item()
  }
  expect_identical(torch_distributed_launch(at_top_level(wrap), 2, threads = 1), list(7, 7))
})

test_that("killing a rank in mid-step is an error on the other, and no process is left", {
  skip_on_os("windows")
  folder <- local_shared_folder()
  record <- withr::local_tempfile()
  step <- function(record) {
    pids <- unlist(torch_distributed_all_gather_object(Sys.getpid()))
    model <- nn_sequential(nn_linear(2, 2), nn_linear(2, 1000))
    model[[1]]$weight$register_hook(function(grad) {
      if (torch_distributed_rank() == 1L) tools::pskill(Sys.getpid(), tools::SIGKILL)
      grad
    })
    model <- nn_distributed_data_parallel(model, bucket_cap_mb = 0)
    withCallingHandlers(
      model(torch_ones(2))$sum()$backward(),
      error = function(error) saveRDS(list(pids = pids, error = error), record)
    )
  }
  error <- expect_error(
    torch_distributed_launch(at_top_level(step), 2, list(record)),
    "Rank 1 was killed", class = "torch_distributed_error"
  )
  expect_identical(error$rank, 1L)
  survivor <- readRDS(record)
  expect_s3_class(survivor$error, "torch_distributed_error")
  expect_match(conditionMessage(survivor$error), "Lost contact with another rank")
  expect_gone(survivor$pids, folder)
})

test_that("a rank's own error is reported, rather than the others' lost contact", {
  fail <- function() {
    if (torch_distributed_rank() == 1L) stop(errorCondition("no data", class = "of_the_user"))
    torch_distributed_barrier()
  }
  error <- expect_error(
    torch_distributed_launch(at_top_level(fail), 2), "Rank 1 failed: no data",
    class = "torch_distributed_error"
  )
  expect_s3_class(error$parent, "of_the_user")
})

test_that("a rank's time-out is reported, though another's lost contact is heard of first", {
  failed <- function(rank, text) {
    list(rank = rank, error = errorCondition(text, class = "torch_distributed_error"))
  }
  outcomes <- list(failed(0L, "Lost contact with another rank"), failed(1L, "Timed out"))
  expect_error(values_of_ranks(outcomes), "Rank 1 failed: Timed out")
})

test_that("ranks see the globals and options that their function uses", {
  rlang::local_bindings(scale = at_top_level(function(x) x * gain), gain = 10, .env = globalenv())
  withr::local_options(digits = 3)
  fn <- at_top_level(function(x) format(scale(x)))
  expect_identical(torch_distributed_launch(fn, 1, list(pi)), list("31.4"))
})

test_that("bad arguments are named before any process starts", {
  expect_error(torch_distributed_launch("f", 2), "`fn`", class = "type_error")
  expect_error(torch_distributed_launch(identity, 0), "`world_size`", class = "value_error")
  expect_error(torch_distributed_launch(identity, 2, args = 1), "`args`", class = "type_error")
  expect_error(torch_distributed_launch(identity, 2, threads = 0), "`threads`")
})
