# Dropout, noise from a generator and batch norm put every kind of state into the result.
training <- local(envir = new.env(parent = globalenv()), {
  generator_of <- function(device) asNamespace("torch")$default_generator(device)
  optimizers <- function() {
    settings <- list(
      sgd = list(momentum = 0.9), rmsprop = list(momentum = 0.5, centered = TRUE),
      adam = list(amsgrad = TRUE), lbfgs = list(max_iter = 2)
    )
    names <- grep("^optim_", getNamespaceExports("torch"), value = TRUE)
    names <- setdiff(sort(names), c("optim_required", "optim_sparse_adam"))
    stats::setNames(settings[sub(".*_", "", names)], names)
  }
  start <- function(name, device) {
    model <- nn_sequential(nn_linear(3, 4), nn_batch_norm1d(4), nn_dropout(), nn_linear(4, 1))
    model$to(device = device)
    optimizer <- do.call(name, c(list(model$parameters, lr = 0.01), optimizers()[[name]]))
    list(
      model = model, optimizer = optimizer, scheduler = lr_step(optimizer, 2, gamma = 0.5),
      noise = torch_generator()
    )
  }
  train <- function(run, device) {
    for (step in 1:3) {
      x <- torch_empty(8, 3)$normal_(generator = run$noise) + torch_rand(8, 3)
      run$optimizer$step(function() {
        run$optimizer$zero_grad()
        loss <- run$model(x$to(device = device))$pow(2)$mean()
        loss$backward()
        loss
      })
      run$scheduler$step()
    }
    lapply(run$model$state_dict(), as_array)
  }
  # Saves halfway, as whole objects and as their state, and gives the uninterrupted result.
  first_half <- function(folder, device) {
    lapply(stats::setNames(nm = names(optimizers())), function(name) {
      torch_manual_seed(1)
      run <- start(name, device)
      train(run, device)
      rng <- list(cpu = torch_get_rng_state(), device = generator_of(device)$get_state())
      state <- c(lapply(run[1:3], function(x) x$state_dict()), noise = run$noise$get_state())
      torch_save(list(run = run, rng = rng), file.path(folder, name))
      torch_save(list(state = state, rng = rng), file.path(folder, paste0(name, "-state")))
      train(run, device)
    })
  }
  second_half <- function(folder, device) {
    go_on <- function(run, rng) {
      torch_set_rng_state(rng$cpu)
      generator_of(device)$set_state(rng$device)
      train(run, device)
    }
    names <- stats::setNames(nm = names(optimizers()))
    whole <- lapply(names, function(name) {
      do.call(go_on, torch_load(file.path(folder, name), device = NULL))
    })
    from_state <- lapply(names, function(name) {
      saved <- load_state_dict(file.path(folder, paste0(name, "-state")))
      run <- start(name, device)
      Map(function(x, state) x$load_state_dict(state), run[1:3], saved$state[1:3])
      run$noise$set_state(saved$state$noise)
      go_on(run, saved$rng)
    })
    list(whole = whole, from_state = from_state)
  }
  environment()
})

expect_exact_resumption <- function(in_process, device) {
  folder <- withr::local_tempdir()
  half <- function(name) {
    call <- function(code, name, folder, device) code[[name]](folder, device)
    in_process(call, list(training, name, folder, device))
  }
  expected <- half("first_half")
  expect_gte(length(expected), 14L)
  expect_true(all(is.finite(unlist(expected))))
  expect_identical(half("second_half"), list(whole = expected, from_state = expected))
}

test_that("training resumes exactly in a new process, with each optimizer", {
  expect_exact_resumption(in_new_process, "cpu")
})

test_that("training resumes exactly on a GPU, with each optimizer", {
  expect_exact_resumption(on_gpu, "cuda")
})

test_that("a generator goes on from where it was saved", {
  generator <- torch_generator()
  generator$set_current_seed(5)
  draw <- function(generator) torch_empty(2)$uniform_(generator = generator)
  draw(generator)
  through_rds <- function(x) unserialize(serialize(x, NULL))
  copies <- list(round_trip(generator), through_rds(generator), through_rds(through_rds(generator)))
  pair <- through_rds(list(generator, generator))
  draws <- "g = torch.Generator().manual_seed(5); [torch.rand(2, generator=g) for _ in range(3)]"
  for (copy in copies) {
    first <- draw(copy)
    second <- draw(round_trip(copy))
    expect_matches_pytorch(list(first, second), paste0(draws, "[1:]"))
    expect_true(copy$current_seed() == 5)
  }
  expect_matches_pytorch(lapply(pair, draw), paste0(draws, "[1:]"))
})

test_on_gpu("every reader places tensors on a GPU", {
  x <- torch_arange(1, 6, device = last_gpu())$view(c(2, 3))$t()
  path <- withr::local_tempfile()
  for (save in list(torch_save, torch_save_pytorch)) {
    save(list(x = x), path)
    expect_on(torch_load(path), "cpu")
    expect_on(load_state_dict(path), "cpu")
    expect_on(torch_load(path, "cuda:0"), "cuda:0")
    expect_tensor(torch_load(path, "cuda:0")$x, matrix(1:6, 3))
  }
  expect_on(round_trip(x, device = NULL), last_gpu())
  expect_on(torch_load(serialize(mlverse_tensor_record(), NULL), last_gpu()), last_gpu())

  large <- torch_arange(1, slice_bytes / 8 + 3, dtype = "int64", device = "cuda")
  torch_save(large, path)
  expect_true(torch_equal(torch_load(path, "cuda"), large))
})

test_that("files saved on a GPU open where there is none", {
  skip_if(cuda_is_available())
  paths <- file.path(withr::local_tempdir(), c("model.pt", "model.rds"))
  save <- function(paths) {
    model <- nn_linear(2, 1)$cuda()
    torch_save(model, paths[[1]])
    saveRDS(model, paths[[2]])
    as_array(model(torch_ones(2, device = "cuda")))
  }
  expected <- on_gpu(save, list(paths))
  expect_tensor(torch_load(paths[[1]])(torch_ones(2)), expected)
  expect_error(torch_load(paths[[1]], device = NULL), class = "torch_device_error")
  model <- readRDS(paths[[2]])
  warnings <- capture_warnings(expect_tensor(model(torch_ones(2)), expected))
  expect_match(warnings, "put on the CPU")
})
