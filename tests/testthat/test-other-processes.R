# Tensors and models through the usual ways into another R process, and back.

model <- linear_module()()
with_no_grad(model$linear$weight$copy_(torch_tensor(rbind(c(1, 2, 3)))))
x <- torch_tensor(matrix(1:6, 2), dtype = torch_float())

# One step of gradient descent on the sum of the outputs, whose gradient is the columns' sums.
train_step <- at_top_level(function(model, x) {
  optimizer <- torch::optim_sgd(model$parameters, lr = 0.1)
  output <- model(x)
  output$sum()$backward()
  optimizer$step()
  list(model = model, output = output$detach())
})

expect_trained <- function(result) {
  values <- matrix(1:6, 2)
  expect_tensor(result$output, values %*% 1:3)
  expect_tensor(result$model(x), values %*% (1:3 - 0.1 * colSums(values)) - 0.2, tolerance = 1e-5)
  expect_tensor(model$linear$weight, rbind(c(1, 2, 3)))
}

test_that("callr carries tensors and models", {
  expect_trained(callr::r(train_step, list(model, x)))
})

test_that("parallel's clusters and future carry them", {
  cluster <- parallel::makePSOCKcluster(1L, master = "127.0.0.1")
  withr::defer(parallel::stopCluster(cluster))
  expect_trained(parallel::clusterCall(cluster, train_step, model, x)[[1L]])
  skip_if_not_installed("future")
  before <- future::plan(future::cluster, workers = cluster)
  withr::defer(future::plan(before))
  expect_trained(future::value(future::future(train_step(model, x))))
})

test_that("knitr's cache carries them into a later session", {
  skip_if_not_installed("knitr")
  withr::local_dir(withr::local_tempdir())
  saveRDS(list(train_step = train_step, model = model, x = x), "inputs.rds")
  writeLines(c(
    "```{r lazy, cache = TRUE}", "inputs <- readRDS('inputs.rds')", "```",
    "```{r eager, cache = TRUE, cache.lazy = FALSE}",
    "eager <- with(readRDS('inputs.rds'), train_step(model, x))", "```",
    "```{r}", "saveRDS(list(with(inputs, train_step(model, x)), eager), 'results.rds')", "```"
  ), "report.Rmd")
  knit <- function() in_new_process(function() knitr::knit("report.Rmd", quiet = TRUE))
  knit()
  # Only the cache can supply the values now.
  unlink(c("inputs.rds", "results.rds"))
  knit()
  for (result in readRDS("results.rds")) expect_trained(result)
})

test_that("an optimizer keeps its state, and a model its ties, in a lazy-load database", {
  saved <- new.env()
  saved$model <- nn_sequential(nn_linear(1, 1, bias = FALSE), nn_linear(1, 1, bias = FALSE))
  saved$model[[2]]$weight <- nn_init_ones_(saved$model[[1]]$weight)
  saved$sgd <- optim_sgd(saved$model$parameters, lr = 0.1, momentum = 0.5)
  descend <- function(objects) {
    objects$sgd$zero_grad()
    objects$model[[2]]$weight$sum()$backward()
    objects$sgd$step()
  }
  descend(saved)
  database <- file.path(withr::local_tempdir(), "cache")
  utils::getFromNamespace("makeLazyLoadDB", "tools")(saved, database)
  loaded <- new.env()
  lazyLoad(database, loaded)
  descend(loaded)
  expect_length(loaded$model$parameters, 1)
  expect_tensor(loaded$model[[1]]$weight, matrix(1 - 0.1 - 0.1 * 1.5))
})
