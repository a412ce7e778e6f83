# These use the last device, so that a tensor made on the current one by mistake shows as well.

test_that("every layer, loss and function has a case", {
  exports <- grep("^nnf?_", getNamespaceExports("torch"), value = TRUE)
  without_arithmetic <- c(
    "nn_distributed_data_parallel",
    "nn_module", "nn_prune_head", "nn_init_calculate_gain", "nn_utils_rnn_names_from_pytorch",
    "nn_utils_rnn_names_to_pytorch", "nn_register_forward_hook", "nn_register_forward_pre_hook",
    "nn_remove_forward_hooks", "nn_summary", "nn_utils_is_parametrized", "nn_utils_prune_is_pruned",
    grep("state_dict_.*hook", exports, value = TRUE)
  )
  covered <- vapply(read_device_cases(), `[[`, "", "name")
  expect_identical(setdiff(exports, c(covered, without_arithmetic)), character())
})

test_on_gpu("layers, losses and functions give the CPU's values and gradients", {
  for (case in read_device_cases()) expect_device_case(case, last_gpu())
})

test_on_gpu("operators give the CPU's values", {
  # A GPU has no histogram and no gelsd, and takes split points on the CPU.
  absent <- "histogram|gelsd|tensor_indices_or_sections = i"
  # Nor has it these sparse and quantized kernels.
  absent <- paste0(absent, "|smm |sspaddmm|quantized_(max_pool|batch_norm)|list\\(quantized")
  # The stand-in has no values for the others, also when it plays a real GPU.
  is_stand_in <- nzchar(Sys.getenv("SIMULATED_CUDA_DRIVER"))
  if (is_stand_in) absent <- paste0(absent, "|quantize|by_row|sparse")
  for (case in read_operator_cases()) {
    if (!grepl(absent, paste(case$name, case$r))) expect_operator_case_on(case, last_gpu())
  }
})

test_on_gpu("optimizers take the CPU's steps, and resume from a state on the CPU", {
  exported <- grep("^optim_", getNamespaceExports("torch"), value = TRUE)
  exported <- setdiff(exported, c("optim_required", "optim_sparse_adam"))
  plain <- lapply(exported, function(name) function(params) get(name)(params, lr = 0.01))
  for (make in c(stateful_optimizers, plain)) {
    expected <- toy_parameters()
    toy_steps(make(expected), expected, 4)

    params <- lapply(toy_parameters(), function(x) x$detach()$to(last_gpu())$requires_grad_())
    first <- make(params)
    toy_steps(first, params, 2)
    second <- make(params)
    second$load_state_dict(torch_load(torch_serialize(first$state_dict()), device = "cpu"))
    toy_steps(second, params, 2)
    expect_null(device_differences(params, expected, last_gpu()))
  }
})

test_on_gpu("distributions sample on the device, with the CPU's densities", {
  calls <- alist(
    distr_normal(p, 2), distr_normal(0, p), distr_bernoulli(p), distr_poisson(p), distr_chi2(p),
    distr_gamma(p, 2), distr_categorical(p), distr_multivariate_normal(p, torch_diag(p)),
    distr_mixture_same_family(distr_categorical(p), distr_normal(p, 1))
  )
  make <- function(call, device) eval(call, list(p = torch_tensor(c(0.3, 0.7), device = device)))
  for (call in calls) {
    distribution <- make(call, last_gpu())
    draws <- distribution$sample(3)
    expect_on(draws, last_gpu())
    expected <- make(call, "cpu")$log_prob(draws$cpu())
    expect_same_as_on_cpu(distribution$log_prob(draws), expected, last_gpu())
  }
})
