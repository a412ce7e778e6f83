test_on_gpu("every way of saving works from the device, and moves nothing", {
  model <- device_models()$cnn()$to(device = last_gpu())
  optimizer <- optim_adam(model$parameters)
  model(device_data()$tensors[[1]]$to(device = last_gpu()))$square()$sum()$backward()
  optimizer$step()
  view <- torch_arange(1, 12, device = last_gpu())$view(3:4)$t()[2:3, ]
  objects <- list(view, model$state_dict(), model, optimizer$state_dict(), list(1, list(view)))
  tensors_in <- function(x) {
    Filter(is_torch_tensor, unlist(list(if (is_nn_module(x)) x$state_dict() else x)))
  }
  path <- withr::local_tempfile()
  for (object in objects) {
    expected <- lapply(tensors_in(object), function(x) x$cpu())
    torch_save(object, path)
    expect_same_as_on_cpu(tensors_in(torch_load(path)), expected, "cpu")
    expect_same_as_on_cpu(tensors_in(torch_load(path, device = "cuda")), expected, "cuda:0")
    expect_same_as_on_cpu(tensors_in(torch_load(path, device = NULL)), expected, last_gpu())
    expect_same_as_on_cpu(tensors_in(torch_load(torch_serialize(object))), expected, "cpu")
    saveRDS(object, path)
    expect_same_as_on_cpu(tensors_in(readRDS(path)), expected, last_gpu())
    expect_on(tensors_in(object), last_gpu())
  }
})

test_on_gpu("what was saved on the device opens in a process that has none", {
  model <- nn_lstm(2, 2)$cuda()
  x <- torch_ones(3, 1, 2)
  paths <- file.path(withr::local_tempdir(), c("model.pt", "model.rds"))
  torch_save(model, paths[[1]])
  saveRDS(model, paths[[2]])
  elsewhere <- without_gpu(function(paths, x) {
    warnings <- character()
    note <- function(warning) {
      warnings <<- c(warnings, conditionMessage(warning))
      invokeRestart("muffleWarning")
    }
    run <- function(model) as_array(model(x)[[1]])
    list(
      has_cuda = cuda_is_available(), loaded = run(torch_load(paths[[1]])),
      read = withCallingHandlers(run(readRDS(paths[[2]])), warning = note), warnings = warnings
    )
  }, list(paths, x))
  expect_false(elsewhere$has_cuda)
  expect_tensor(model(x$cuda())[[1]], elsewhere$loaded)
  expect_identical(elsewhere$read, elsewhere$loaded)
  expect_match(elsewhere$warnings, "saved on cuda:0 was put on the CPU")
})

test_on_gpu("a run with dropout resumes exactly from a checkpoint", {
  start <- function() {
    model <- nn_sequential(nn_linear(3, 8), nn_dropout(), nn_linear(8, 1))$cuda()
    list(model = model, optimizer = optim_adam(model$parameters, lr = 0.1))
  }
  train <- function(run) {
    for (step in 1:3) {
      run$optimizer$zero_grad()
      run$model(torch_randn(4, 3, device = "cuda"))$square()$mean()$backward()
      run$optimizer$step()
    }
    lapply(run$model$parameters, as_array)
  }
  first <- start()
  train(first)
  generator <- default_generator("cuda:0")
  states <- lapply(first, function(x) x$state_dict())
  saved <- torch_serialize(c(states, rng = generator$get_state()))
  expected <- train(first)
  for (device in c("cpu", "cuda:0", last_gpu())) {
    checkpoint <- torch_load(saved, device = device)
    second <- start()
    for (part in names(second)) second[[part]]$load_state_dict(checkpoint[[part]])
    generator$set_state(checkpoint$rng)
    expect_identical(train(second), expected)
  }
})

test_on_gpu("a model on the device gives the same ONNX file as on the CPU", {
  model <- nn_module(
    initialize = function() {
      self$embedding <- nn_embedding(5, 4)
      self$conv <- nn_sequential(nn_conv1d(3, 3, 1), nn_batch_norm1d(3), nn_relu(inplace = TRUE))
      self$lstm <- nn_lstm(4, 4, 2, batch_first = TRUE, dropout = 0.5)
      self$encoder <- nn_transformer_encoder_layer(4, 2, 8, batch_first = TRUE)
    },
    forward = function(tokens) {
      x <- self$lstm(self$conv(self$embedding(tokens)))[[1]]
      x[, 1] <- torch_ones(4, device = x$device)
      self$encoder(x)$argmax(3)
    }
  )()
  tokens <- torch_tensor(matrix(c(1:5, 1L), 2))
  exported <- function() {
    path <- withr::local_tempfile()
    onnx_export(model, tokens, path)
    readBin(path, raw(), file.size(path))
  }
  expected <- exported()
  model$to(device = last_gpu())
  expect_identical(exported(), expected)
  expect_on(model$parameters, last_gpu())
})
