skip_if_not_installed("luz")

test_that("a fit on two ranks is gradient descent on all the data, and saves as an ordinary one", {
  path <- withr::local_tempfile()
  fits <- on_ranks(
    function(rank, module, data, path) {
      fitted <- luz::fit(
        luz::set_opt_hparams(luz::setup(module, nnf_mse_loss, optim_sgd), lr = 0.1), data,
        epochs = 4, dataloader_options = list(batch_size = 32), verbose = FALSE,
        callbacks = list(torch_distributed_callback())
      )
      if (rank == 0L) {
        luz::luz_save(fitted, path)
        # No other rank waits for this pass.
        fitted$model(torch_ones(3))$backward()
      }
      fitted
    },
    linear_module(), regression_data(), path
  )
  expected <- gradient_descent(rep(0.1, 4))
  for (fitted in c(fits, list(luz::luz_load(path)))) {
    expect_equal(coefficients_of(fitted), expected$coefficients, tolerance = 1e-5)
    expect_equal(recorded(fitted, "train", "loss"), expected$losses, tolerance = 1e-5)
  }
})

test_that("the ranks split the data alike, see each item once an epoch, and stop together", {
  results <- on_ranks(function(rank) {
    set.seed(rank)
    torch_manual_seed(rank)
    seen <- list()
    note <- function(set, ctx) {
      name <- paste(set, ctx$epoch)
      seen[[name]] <<- c(seen[[name]], as.numeric(ctx$target))
    }
    noting <- luz::luz_callback(
      on_train_batch_end = function() note("train", self$ctx),
      on_valid_batch_end = function() note("valid", self$ctx)
    )
    module <- nn_module(
      initialize = function() self$net <- nn_sequential(nn_batch_norm1d(1), nn_linear(1, 1)),
      forward = function(x) self$net(x)
    )
    fitted <- luz::fit(
      luz::setup(module, nnf_mse_loss, optim_adam), list(matrix(1:20 / 20), matrix(1:20 + 0)),
      epochs = 5, valid_data = 0.2, dataloader_options = list(batch_size = 4), verbose = FALSE,
      callbacks = list(
        torch_distributed_callback(), noting(),
        luz::luz_callback_early_stopping("train_loss", min_delta = 1e6, patience = 1)
      )
    )
    list(seen = seen, state = lapply(fitted$model$state_dict(), as_array))
  })
  expect_identical(results[[1L]]$state, results[[2L]]$state)
  first <- results[[1L]]$seen
  second <- results[[2L]]$seen
  expect_named(second, c("train 1", "valid 1", "train 2", "valid 2"))
  expect_identical(first[["valid 1"]], second[["valid 1"]])
  expect_false(identical(first[["train 1"]], first[["train 2"]]))
  for (epoch in c("train 1", "train 2")) {
    expect_equal(sort(c(first[[epoch]], second[[epoch]], first[["valid 1"]])), 1:20)
  }
})

test_that("data of different sizes, and learning rates that differ, are errors on every rank", {
  errors <- on_ranks(
    function(rank, module) {
      attempt <- function(rows, lr) {
        tryCatch(error = conditionMessage, luz::fit(
          luz::set_opt_hparams(luz::setup(module, nnf_mse_loss, optim_sgd), lr = lr),
          list(torch_ones(rows, 3), torch_ones(rows, 1)),
          epochs = 1, verbose = FALSE, callbacks = list(torch_distributed_callback())
        ))
      }
      c(attempt(64 + rank, 0.1), attempt(64, 0.1 + rank))
    },
    linear_module()
  )
  for (rank in errors) {
    expect_match(rank[[1L]], "differ in size")
    expect_match(rank[[2L]], "learning rates differ")
  }
})
