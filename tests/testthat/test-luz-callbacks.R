skip_if_not_installed("luz")

test_that("a scheduler sets each epoch's learning rate", {
  halve <- luz::luz_callback_lr_scheduler(lr_step, step_size = 1, gamma = 0.5)
  fitted <- fit_linear(epochs = 4, callbacks = list(halve))
  expected <- gradient_descent(0.1 * 0.5^(0:3))
  expect_equal(coefficients_of(fitted), expected$coefficients, tolerance = 1e-5)
})

test_that("gradients are clipped before each step", {
  fitted <- fit_linear(epochs = 4, callbacks = list(luz::luz_callback_gradient_clip(0.5)))
  expected <- gradient_descent(rep(0.1, 4), max_norm = 0.5)
  expect_equal(coefficients_of(fitted), expected$coefficients, tolerance = 1e-5)
})

# A rate of 1.5 overshoots, so the first epoch is the best.
test_that("early stopping ends a diverging fit, and the best epoch's weights are kept", {
  callbacks <- list(
    luz::luz_callback_keep_best_model(), luz::luz_callback_early_stopping(patience = 2)
  )
  fitted <- fit_linear(epochs = 10, lr = 1.5, valid_data = regression_data(), callbacks = callbacks)
  expect_length(recorded(fitted, "valid", "loss"), 3L)
  expect_equal(coefficients_of(fitted), gradient_descent(1.5)$coefficients, tolerance = 1e-5)
})

test_that("the CSV logger writes each epoch's loss", {
  path <- withr::local_tempfile(fileext = ".csv")
  fit_linear(epochs = 3, callbacks = list(luz::luz_callback_csv_logger(path)))
  expect_equal(utils::read.csv(path)$loss, gradient_descent(rep(0.1, 3))$losses, tolerance = 1e-5)
})

test_that("every checkpoint holds its epoch's weights, and a fit can start from one", {
  folder <- withr::local_tempdir()
  checkpoint <- luz::luz_callback_model_checkpoint(
    file.path(folder, "{epoch}.pt"),
    monitor = "train_loss"
  )
  fitted <- fit_linear(epochs = 3, callbacks = list(checkpoint))
  for (epoch in 1:3) {
    luz::luz_load_checkpoint(fitted, file.path(folder, paste0(epoch, ".pt")))
    expected <- gradient_descent(rep(0.1, epoch))
    expect_equal(coefficients_of(fitted), expected$coefficients, tolerance = 1e-5)
  }

  resume <- luz::luz_callback_resume_from_checkpoint(file.path(folder, "2.pt"))
  expect_equal(
    coefficients_of(fit_linear(epochs = 3, callbacks = list(resume))),
    gradient_descent(rep(0.1, 5))$coefficients,
    tolerance = 1e-5
  )
})

test_that("a fit that fails resumes with its optimizer's and scheduler's state", {
  path <- withr::local_tempfile(fileext = ".pt")
  epochs_trained <- integer()
  fit_until <- function(failing_epoch) {
    fail <- luz::luz_callback(
      on_train_begin = function() {
        if (ctx$epoch == failing_epoch) stop("Power cut.")
        epochs_trained <<- c(epochs_trained, ctx$epoch)
      }
    )
    fit_linear(epochs = 5, optimizer = optim_adam, batch_size = 16, callbacks = list(
      fail(), luz::luz_callback_auto_resume(path),
      luz::luz_callback_lr_scheduler(lr_step, step_size = 3, gamma = 0.5)
    ))
  }
  expect_error(fit_until(3), "Power cut")
  resumed <- fit_until(Inf)

  expect_equal(epochs_trained, 1:5)
  expect_length(recorded(resumed, "train", "loss"), 5L)
  expect_matches_pytorch(coefficients_of(resumed), "
    x, y = torch.tensor(data['x']), torch.tensor(data['y'])
    model = nn.Linear(3, 1)
    for parameter in model.parameters():
        nn.init.zeros_(parameter)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, 3, 0.5)
    for epoch in range(5):
        for batch, target in zip(x.split(16), y.split(16)):
            optimizer.zero_grad()
            F.mse_loss(model(batch), target).backward()
            optimizer.step()
        scheduler.step()
    model.weight[0].tolist() + model.bias.tolist()
  ", data = regression_data())
})

test_that("Ctrl-C ends a fit with the weights so far, and the next fit works", {
  skip_on_os("windows")
  coefficients <- in_new_process(function(helpers) {
    source(helpers)
    press_ctrl_c <- luz::luz_callback(on_epoch_begin = function() {
      if (ctx$epoch == 3) {
        tools::pskill(Sys.getpid(), tools::SIGINT)
        Sys.sleep(60)
      }
    })
    lapply(
      list(fit_linear(epochs = 10, callbacks = list(press_ctrl_c())), fit_linear(epochs = 4)),
      coefficients_of
    )
  }, list(normalizePath(test_path("helper-luz.R"))))
  expect_equal(coefficients[[1L]], gradient_descent(rep(0.1, 2))$coefficients, tolerance = 1e-5)
  expect_equal(coefficients[[2L]], gradient_descent(rep(0.1, 4))$coefficients, tolerance = 1e-5)
})
