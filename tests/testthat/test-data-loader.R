test_that("every kind of dataset gives the same batches", {
  by_batch <- dataset(.getbatch = function(i) i, .length = function() 5)()
  for (ds in list(function_dataset(5), by_batch, stream_dataset(5, declared = 5))) {
    expect_identical(batch_values(dataloader(ds, 2)), list(1:2, 3:4, 5L))
    expect_identical(batch_values(dataloader(ds, 2, drop_last = TRUE)), list(1:2, 3:4))
    expect_identical(batch_values(dataloader(ds, 9, drop_last = TRUE)), list())
    expect_identical(batch_values(dataloader(ds, NULL)), as.list(1:5))
    expect_identical(length(dataloader(ds, 2)), 3L)
    expect_identical(length(dataloader(ds, 2, drop_last = TRUE)), 2L)
    expect_identical(length(dataloader(ds, NULL)), 5L)
  }
  expect_identical(batch_values(dataloader(function_dataset(0), shuffle = TRUE)), list())
  expect_identical(length(dataloader(stream_dataset(5), 2)), NA_integer_)
  expect_identical(batch_values(dataloader(stream_dataset(4), 2, shuffle = TRUE)), list(1:2, 3:4))
})

test_that("loaders, samplers and iterators have the contract's classes", {
  loader <- dataloader(function_dataset(3), 2, shuffle = TRUE)
  expect_identical(class(loader), c("dataloader", "R6"))
  expect_true(is_dataloader(loader))
  expect_false(is_dataloader(loader$dataset))
  expect_identical(class(loader$sampler), c("utils_sampler_random", "utils_sampler", "R6"))
  expect_s3_class(loader$batch_sampler, "utils_sampler_batch")
  expect_identical(loader$batch_sampler$sampler, loader$sampler)
  expect_s3_class(dataloader(loader$dataset)$sampler, "utils_sampler_sequential")
  expect_identical(class(listed_sampler), c("listed_sampler", "torch_sampler"))
  expect_identical(
    class(loader$.iter()), c("SingleProcessDataLoaderIter", "BaseDataLoaderIter", "R6")
  )
})

test_that("iterators are independent and stay finished", {
  loader <- dataloader(function_dataset(2))
  first <- dataloader_make_iter(loader)
  expect_tensor(dataloader_next(first), 1L)
  expect_tensor(dataloader_next(dataloader_make_iter(loader)), 1L)
  expect_tensor(first$.next(), 2L)
  expect_true(coro::is_exhausted(first$.next()))
  expect_null(dataloader_next(first))
  expect_identical(dataloader_next(first, completed = "done"), "done")
})

test_that("each pass shuffles with one randperm, drawn when the iterator is made", {
  loader <- dataloader(function_dataset(10), 10, shuffle = TRUE)
  local_torch_manual_seed(7)
  iterators <- list(coro::as_iterator(loader), coro::as_iterator(loader))
  expect_matches_pytorch(
    list(iterators[[2]](), iterators[[1]]()),
    "torch.manual_seed(7)\n[torch.randperm(10) + 1 for _ in range(2)][::-1]"
  )
})

test_that("samplers take the place of the loader's own", {
  ds <- function_dataset(5)
  loader <- dataloader(ds, 2, shuffle = TRUE, sampler = listed_sampler(c(5, 5, 1)))
  expect_identical(batch_values(loader), list(c(5L, 5L), 1L))
  expect_identical(length(loader), 2L)
  expect_identical(coro::collect(loader$sampler), list(5, 5, 1))
  batches <- listed_sampler(list(3:1, list(4, 5), torch_tensor(2L)))
  loader <- dataloader(ds, 2, batch_sampler = batches)
  expect_identical(batch_values(loader), list(3:1, 4:5, 2L))
  expect_identical(length(loader), 3L)
  sampled <- function(values) coro::collect(dataloader(ds, sampler = listed_sampler(values)))
  expect_error(sampled(0:1), "start at 1", class = "index_error")
  expect_error(sampled(NA_integer_), "NA", class = "index_error")
  expect_error(sampled("a"), "`sampler`", class = "type_error")
  expect_error(sampled(list(NULL)), "`sampler`", class = "type_error")
})

test_that("`collate_fn` gets the items or the batch as the dataset made them", {
  for (ds in list(function_dataset(2), stream_dataset(2))) {
    expect_identical(coro::collect(dataloader(ds, 2, collate_fn = identity)), list(list(1L, 2L)))
  }
  ds <- dataset(.getbatch = function(i) list(x = i, id = letters[i]), .length = function() 2)()
  expect_identical(coro::collect(dataloader(ds, 2, collate_fn = identity))[[1]]$x, 1:2)
  batch <- coro::collect(dataloader(ds, 2))[[1]]
  expect_tensor(batch$x, 1:2)
  expect_identical(batch$id, c("a", "b"))
})

test_that("a replaced .getitem is used from the next batch on", {
  ds <- function_dataset(2)
  next_batch <- coro::as_iterator(dataloader(ds))
  next_batch()
  rlang::env_binding_unlock(ds, ".getitem")
  ds$.getitem <- function(i) -i
  expect_tensor(next_batch(), -2L)
})

test_that("a dataset's error arrives intact", {
  failure <- errorCondition("no such file", class = "own_error", path = "a.png")
  fail <- function(i) stop(failure)
  for (ds in list(function_dataset(2, fail), stream_dataset(2, fail))) {
    expect_identical(tryCatch(coro::collect(dataloader(ds)), error = identity), failure)
    expect_identical(tryCatch(enumerate(dataloader(ds))[[1]][], error = identity), failure)
  }
})

test_that("bad loader arguments are named", {
  ds <- function_dataset(4)
  expect_error(dataloader(cars), "`dataset`", class = "type_error")
  expect_error(dataloader(function_dataset), "Call it", class = "type_error")
  for (size in c(0, 1.5, NA)) {
    expect_error(dataloader(ds, size), "`batch_size`", class = "value_error")
  }
  expect_error(dataloader(ds, shuffle = "yes"), "`shuffle`", class = "type_error")
  expect_error(dataloader(ds, sampler = listed_sampler), "Call it", class = "type_error")
  expect_error(dataloader(ds, batch_sampler = 1:2), "`batch_sampler`", class = "type_error")
  expect_error(dataloader(stream_dataset(1), sampler = listed_sampler(1)), class = "value_error")
  expect_error(dataloader(ds, num_workers = -1), "`num_workers`", class = "value_error")
  expect_error(dataloader(ds, worker_globals = list(1)), "`worker_globals`", class = "type_error")
  expect_error(dataloader(ds, worker_globals = "absent"), "`absent`", class = "value_error")
  expect_error(dataloader(ds, worker_packages = 1), "`worker_packages`", class = "type_error")
  expect_error(dataloader(ds, collate_fn = 1), "`collate_fn`", class = "type_error")
  expect_error(dataloader_make_iter(ds), "`dataloader`", class = "type_error")
  expect_error(dataloader_next(dataloader(ds)), "`iter`", class = "type_error")
})

test_that("a dataset may be a generator written with the functions taken from coro", {
  squares <- iterable_dataset(.iter = function() coro::gen(for (i in 1:3) yield(i^2)))
  seen <- NULL
  loop(for (batch in as_iterator(dataloader(squares(), batch_size = 2))) {
    seen <- c(seen, as_array(batch))
  })
  expect_identical(seen, c(1, 4, 9))
  expect_identical(yield, coro::yield)
})
