# Usage: check-binding.R STEP. See tools/check-binding.
# Runs each case with a collection at every STEP-th allocation, or with none forced if STEP is 0.

library(torch)
step <- as.integer(commandArgs(trailingOnly = TRUE))
namespace <- asNamespace("torch")

# These need a GPU, a loader's worker or a group of processes.
out_of_reach <- "driver_start|memory_history|exit_with_parent|_store_|_group_|replic|averaging"

# Each routine's first use takes it off this list.
unused <- grep("^ffi_", names(namespace), value = TRUE)
watch <- function(name) {
  routine <- namespace[[name]]
  unlockBinding(name, namespace)
  delayedAssign(name, assign.env = namespace, {
    unused <<- setdiff(unused, name)
    routine
  })
}
invisible(lapply(unused, watch))
unused <- setdiff(unused, "ffi_start")

is <- function(x, values) stopifnot(all(abs(as_array(x) - values) < 1e-5))
refused <- function(code) stopifnot(inherits(tryCatch(code, error = identity), "torch_error"))
leaf <- function() torch_tensor(c(1, 2), requires_grad = TRUE)

cases <- alist(
  operators = {
    x <- torch_tensor(matrix(c(3, 1, 2, 6), 2))
    is(x$max(dim = 2)[[2]], 1:2)
    is(torch_cat(list(1 - x[, 1], x[c(2, 1), 2])), c(-2, 0, 6, 2))
    x[x > 5] <- 0
    is(torch_sum(x$to("double"), dim = 1:2), 6)
    stopifnot(x$stride() == 2:1, x[1, 1]$item() == 3, x$device$type == "cpu")
    is(torch_tensor_from_buffer(buffer_from_torch_tensor(x), 4, "float")[1], 3)
    is(call_torch_function("torch_relu6", x * 3, quiet = TRUE)[1, ], 6)
    stopifnot("aten::add" %in% operator_names(), !is_undefined_tensor(x))
  },
  errors = {
    refused(torch_sum("a"))
    refused(torch_ones(2)$sum(3))
    is(unserialize(serialize(torch_ones(1), NULL, version = 2)), 1)
    dead <- unserialize(serialize(methods::new("externalptr"), NULL))
    class(dead) <- "torch_tensor"
    is(dead$copy_(torch_ones(1)), 1)
  },
  autograd = {
    x <- leaf()
    hook <- x$register_hook(function(gradient) gradient * 2)
    thrice <- autograd_function(function(ctx, x) x * 3, function(ctx, g) list(x = g * 3))
    y <- thrice(x)$sum()
    stopifnot(nzchar(format(y$grad_fn)))
    y$backward()
    is(x$grad, 6)
    hook$remove()
    x$register_hook(function(gradient) stop("in a hook"))
    local(thrice(nn_parameter(torch_ones(2)[1]))$register_hook(function(gradient) NULL))
    gc()
    refused(x$sum()$backward())
  },
  transforms = {
    thrice <- autograd_function(function(ctx, x) x * 3, function(ctx, g) list(x = g * 3))
    kept <- NULL
    slope <- torch_jacrev(function(x) kept <<- thrice(x))
    is(torch_vmap(slope)(torch_ones(1, 2))$sum(), 6)
    refused(kept + 1)
    slope(torch_ones(1))
    is(kept, 3)
    utils::capture.output(torch_vmap(print)(torch_ones(1)))
  },
  training = {
    layer <- nn_linear(1, 1)
    layer$weight$grad <- torch_ones(1, 1)
    before <- layer$weight$item()
    sgd <- optim_sgd(layer$parameters, lr = 1, momentum = 0.5)
    nn_utils_clip_grad_value_(layer$parameters, 0.5)
    sgd$step()
    is(layer$weight, before - 0.5)
    is(sgd$state$get(layer$weight)$momentum_buffer, 0.5)
    scaler <- cuda_amp_grad_scaler(init_scale = 2)
    scaler$unscale_(sgd)
    is(layer$weight$grad, 0.25)
    optim_adamax(layer$parameters)$step()
    sgd$zero_grad()
    is(dataloader_next(dataloader_make_iter(dataloader(dataset(
      .getitem = function(i) torch_tensor(i), .length = function() 2
    )(), 2))), 1:2)
    local({
      local_no_grad()
      is(tensor_dataset(torch_ones(3), y = leaf()[c(1, 2, 2)])[c(3, 1)]$y, 2:1)
    })
  },
  torchscript = {
    is(jit_ops$aten$neg(torch_ones(1)), -1)
    stopifnot(length(script_schemas("aten::neg")) > 0L)
    is(jit_compile("def twice(x):\n  return x * 2")$twice(torch_ones(1)), 2)
    rows <- function(x) {
      shape <- replace(x$shape, 2, -1)
      if (nzchar(paste(ncol(x))) && as_array(x)[[1]] > 0) x$view(shape)[nrow(x)] / x$sum()$item()
    }
    is(jit_trace(rows, torch_ones(2, 1))(torch_ones(2, 1)), 0.5)
    traced <- jit_trace(nn_dropout(), torch_ones(1))
    traced$eval()
    is(jit_unserialize(jit_serialize(traced))(torch_ones(1)), 1)
    is(unserialize(serialize(traced, NULL))(torch_ones(1)), 1)
    refused(.Call(ffi_script_attribute_set, module_private(traced)$program_, NULL, "absent", 1))
    unlink(onnx_export(nn_relu(), torch_ones(1), tempfile(), batch_dim = NULL))
    stopifnot(nrow(with_torch_profiler(torch_ones(1), gpu = FALSE)) > 0L)
  },
  compiling = {
    w <- leaf()
    optimizer <- optim_sgd(w, lr = 1)
    total <- torch_zeros(1)
    is_odd <- FALSE
    step <- torch_compile(function(x, positions) {
      optimizer$zero_grad()
      loss <- w$sum() + distr_categorical(x)$log_prob(positions)$sum()
      loss$backward()
      optimizer$step()
      total <<- total + 1
      is_odd <<- !is_odd
      structure(list(total$item(), w$grad * x), kind = "step")
    })
    for (i in 1:5) result <- step(torch_ones(2), torch_tensor(1:2))
    stopifnot(result[[1L]] == 5, is_odd, rlang::wref_value(environment(step)$replays_)$count == 2)
    is(w, c(-4, -3))
    refused(step(-torch_ones(2), torch_tensor(1:2)))
    layer <- torch_compile(nn_tanh())
    for (i in 1:2) is(autograd_grad(layer(w * 0)$sum(), w)[[1L]], 0)
    branch <- torch_compile(function(x) if (x$item() > 0) x[x > 0])
    is(tryCatch(branch(torch_ones(1)), message = function(message) torch_zeros(1)), 0)
  },
  settings = {
    generator <- torch_generator()
    generator$set_current_seed(7)
    generator$set_state(generator$get_state())
    stopifnot(generator$current_seed() == 7)
    torch_manual_seed(1)
    with_device(with_no_grad(torch_rand(1)), device = "meta")
    with_autocast(torch_ones(1), device_type = "cpu")
    stopifnot(!backends_mps_is_available(), nzchar(build_description()))
    stopifnot(nzchar(.Call(ffi_backend_version)), length(loaded_libraries()) > 0L)
    stopifnot(!is.null(library_failure(tempfile())))
    describe_driver()
    torch_distributed_is_available()
    refused(device_property("mps", "name"))
    refused(device_command("mps", "synchronize"))
  },
  memory = {
    x <- torch_ones(2)
    torch_free(x)
    refused(x + 1)
    stopifnot(nzchar(utils::capture.output(utils::str(x))), length(memory_counters()) > 0L)
    is(with_torch_scope(torch_ones(2) + 1), 2)
    is(nn_sequential(nn_relu(), nn_relu())(torch_ones(2^16))[1], 1)
    stopifnot(value_bounds(torch_tensor(2:3))[1:2] == 2:3)
    .Call(ffi_collect_and_start_afresh)
    deepen_next_collection()
    torch_reset_peak_memory()
    torch_memory_usage()
    .Call(ffi_cpu_budget_swap, .Call(ffi_cpu_budget_swap, 2^20))
  },
  files = {
    path <- tempfile()
    torch_save(leaf(), path)
    is(torch_load(path), 1:2)
    is(torch_load(torch_serialize(leaf())), 1:2)
    is(torch_load(deflate_gzip(torch_serialize(leaf()))), 1:2)
    is(torch_load(torch_serialize(nn_relu()))(leaf()), 1:2)
    is(unserialize(serialize(torch_eye(1)$to_sparse(), NULL, version = 2))$to_dense(), 1)
    is(unserialize(serialize(leaf(), NULL)), 1:2)
    torch_save_pytorch(list(a = torch_ones(2)), path)
    is(load_state_dict(path)$a, 1)
    folder <- tempfile()
    stopifnot(.Call(ffi_folder_claim, folder))
    write_message(list(torch_ones(2)), folder, "message")
    is(take_message(file.path(folder, "message"))[[1L]], 1)
    .Call(ffi_folder_remove_if_abandoned, folder)
    .Call(ffi_child_handler_save)
    .Call(ffi_child_handler_restore)
  }
)

# Loading R code is slow under a collector that never rests, and tests nothing of ours.
if (step > 0L) {
  invisible(mget(grep("^ffi_", names(namespace), value = TRUE, invert = TRUE), namespace))
  for (package in c("Rcpp", "rlang", "R6", "withr", "bit64", "jsonlite", "coro")) {
    loadNamespace(package)
  }
}
invisible(torch_is_installed() && torch_get_num_threads())

helpers <- list2env(mget(c("is", "refused", "leaf")), parent = namespace)
for (name in names(cases)) {
  gctorture2(step)
  eval(cases[[name]], new.env(parent = helpers))
  gctorture2(0L)
  cat(name, "passed\n")
}

missed <- grep(out_of_reach, unused, value = TRUE, invert = TRUE)
cat("Out of reach:", setdiff(unused, missed), fill = TRUE)
if (length(missed) > 0L) stop("No case reaches ", toString(missed))
