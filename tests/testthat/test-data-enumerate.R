handle_values <- function(handles) lapply(handles, function(b) map_tensors(b[], as_array))

dataset_kinds <- function(size, item) {
  list(function_dataset(size, item), stream_dataset(size, item), stream_dataset(size, item, size))
}

local_seeds <- function(seed, env = parent.frame()) {
  withr::local_seed(seed, .local_envir = env)
  local_torch_manual_seed(seed, .env = env)
}

test_that("a plain for loop sees each batch once", {
  for (ds in dataset_kinds(5, function(i) list(x = i, y = -i))) {
    seen <- list()
    for (b in enumerate(dataloader(ds, 2))) seen <- c(seen, list(as_array(b[[1]] - b$y)))
    expect_identical(seen, list(c(2L, 4L), c(6L, 8L), 10L))
  }
  for (ds in dataset_kinds(0, identity)) expect_identical(enumerate(dataloader(ds)), list())
  expect_error(enumerate(1:3), "`x`", class = "type_error")
})

test_that("batches do not depend on which handles are used, or on draws in between", {
  noisy <- function(i) list(i = i, r = stats::runif(1), torch = torch_rand(1))
  for (old_seeds in c(FALSE, TRUE)) {
    withr::local_options(torch.old_seed_behavior = old_seeds)
    for (ds in dataset_kinds(8, function(i) c(noisy(i), torch_empty(1)$uniform_()))) {
      loader <- dataloader(ds, 2, shuffle = TRUE)
      local_seeds(1)
      in_order <- handle_values(enumerate(loader))
      next_pass <- handle_values(enumerate(loader))
      for (field in 2:4) {
        expect_identical(anyDuplicated(unlist(lapply(c(in_order, next_pass), `[[`, field))), 0L)
      }
      local_seeds(1)
      handles <- enumerate(loader)
      for (i in c(3, 1, 4, 1, 3)) {
        noisy(0)
        gc(full = FALSE)
        expect_identical(handle_values(handles[i]), in_order[i])
      }
    }
  }
})

test_that("a dataset that draws nothing trains as under coro::loop()", {
  loader <- dataloader(function_dataset(6), 2, shuffle = TRUE)
  record <- function(batch) c(as.numeric(batch), as.numeric(torch_rand(1)), stats::runif(1))
  looped <- enumerated <- NULL
  local_seeds(3)
  for (epoch in 1:2) coro::loop(for (b in loader) looped <- c(looped, record(b)))
  local_seeds(3)
  for (epoch in 1:2) for (b in enumerate(loader)) enumerated <- c(enumerated, record(b))
  expect_identical(enumerated, looped)
})

test_that("a batch is fetched on first use and released for the next", {
  fetched <- live <- 0
  tracked <- function(items) {
    fetched <<- fetched + 1
    live <<- live + 1
    batch <- list2env(list(value = items[[1]]))
    reg.finalizer(batch, function(batch) live <<- live - 1)
    batch
  }
  handles <- enumerate(dataloader(function_dataset(4), collate_fn = tracked))
  expect_identical(fetched, 0)
  for (b in handles) b$value + b$value
  gc()
  expect_identical(c(fetched, live), c(4, 1))
})

test_that("a stream that can be read only once is read only once", {
  for (declared in c(NA, 6)) {
    source <- textConnection(letters[1:6])
    ds <- stream_dataset(6, function(i) readLines(source, 1), declared)
    handles <- enumerate(dataloader(ds, 2))
    expect_identical(handle_values(handles[c(3, 1)]), list(c("e", "f"), c("a", "b")))
    close(source)
  }
})

test_that("the temporary file goes with the handles", {
  files <- function() list.files(tempdir(), "^torch-batches-")
  before <- files()
  handles <- enumerate(dataloader(stream_dataset(2)))
  expect_length(setdiff(files(), before), 1)
  rm(handles)
  gc()
  expect_length(setdiff(files(), before), 0)
})

test_that("endless and oversized streams are bounded", {
  endless <- dataloader(stream_dataset(Inf), 2)
  expect_identical(handle_values(enumerate(endless, max_len = 2)), list(1:2, 3:4))
  expect_error(enumerate(endless, max_len = -1), "`max_len`", class = "value_error")
  expect_error(read_ahead(function() 1, Inf, c, endless = 5L), "more than 5", class = "value_error")
  expect_error(plan_spooled_pass(endless, Inf, batch_spool(1)), "coro::loop", class = "value_error")
  plan <- plan_streamed_pass(endless, 3, batch_spool(1))
  expect_tensor(plan$fetch(3), 5:6)
  expect_tensor(plan$fetch(1), 1:2)
  expect_error(plan$fetch(2), "no longer stored", class = "runtime_error")
})

test_that("a wrong length or a failed read never gives another batch", {
  short <- enumerate(dataloader(stream_dataset(2, declared = 3)))
  expect_error(short[[3]][], "ended after 2", class = "value_error")
  failing <- stream_dataset(6, function(i) if (i == 3) stop("bad item") else i, 6)
  handles <- enumerate(dataloader(failing, 2))
  expect_error(handles[[2]][], "bad item")
  expect_error(handles[[2]][], "did not finish", class = "runtime_error")
  expect_tensor(handles[[1]][], 1:2)
  modest <- sampler(inherit = listed_sampler, .length = function() 2)
  loader <- dataloader(function_dataset(3), sampler = modest(1:3))
  expect_warning(enumerate(loader), class = "torch_length_mismatch")
  unknown <- sampler(.iter = function() coro::as_iterator(3:1))
  loader <- dataloader(function_dataset(3), 2, sampler = unknown())
  expect_identical(handle_values(enumerate(loader)), list(3:2, 1L))
})

test_that("a handle stands in for a list", {
  b <- enumerate(dataloader(tensor_dataset(x = torch_tensor(1:2), y = torch_tensor(3:4)), 2))[[1]]
  batch <- b[]
  expect_length(b, 2)
  expect_named(b, c("x", "y"))
  expect_identical(list(b$y, b[["y"]], b[2], b$z), list(batch$y, batch$y, batch["y"], NULL))
  expect_identical(as.list(b), batch)
  expect_identical(lapply(b, as_array), list(x = 1:2, y = 3:4))
  expect_identical(capture.output(print(b)), capture.output(print(batch)))
  changed <- b
  changed$x <- quote(a)
  expect_identical(changed, list(x = quote(a), y = batch$y))
  changed <- b
  changed[[2]] <- NULL
  expect_identical(changed, batch["x"])
  expect_identical(b[], batch)
})

test_that("a handle stands in for a bare tensor or vector", {
  x <- rbind(c(1, 4, 9), c(16, 25, 36))
  b <- enumerate(dataloader(function_dataset(2, function(i) x[i, ]), 2))[[1]]
  expect_identical(list(dim(b), b$shape, b$size(2)), list(2:3, 2:3, 3L))
  column <- 2
  expect_tensor(b[, column], x[, 2])
  expect_tensor(b[2, 2:N], x[2, 2:3])
  expect_tensor(1 - sqrt(b) * 2, 1 - sqrt(x) * 2)
  expect_tensor(-b + (b + b), x)
  expect_tensor(sum(b), 91)
  expect_identical(as_array(b), x)
  b[1, 2:N] <- 0
  expect_tensor(b, rbind(c(1, 0, 0), x[2, ]))
  words <- enumerate(dataloader(function_dataset(2, function(i) letters[[i]]), 2))[[1]]
  expect_identical(list(words[2], words == "a"), list("b", c(TRUE, FALSE)))
  expect_identical(paste0(words, "!"), c("a!", "b!"))
})
