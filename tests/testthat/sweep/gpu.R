# What differs when the calls are made on a GPU.

tensor_spoilers$on_cpu <- on_tensors(function(x) x$cpu())
tensor_spoilers$on_last_gpu <- on_tensors(function(x) x$cuda(cuda_device_count() - 1L))
options_by_name[["^device$"]] <- alist("meta", "cpu", "cuda:1", "cuda:7")

# Inputs and wrong values alike are then made on the GPU.
invisible(.Call(ffi_default_device_swap, "cuda"))
torch_tensor <- function(..., device = "cuda") torch::torch_tensor(..., device = device)
stopifnot(scopes$operator$index$is_cuda, scopes[["2"]]$x$is_cuda, scopes[["2"]]$classes$is_cuda)

# A fork cannot use a GPU, so each batch has a new process.
start_batch <- function(cases) {
  saveRDS(cases, "../batch.rds", compress = FALSE)
  process <- processx::process$new(
    file.path(R.home("bin"), "Rscript"),
    c("--vanilla", test_path("sweep", "main.R"), test_path(), "cuda"),
    wd = "..", stderr = ""
  )
  list(pid = process$get_pid(), ended_well = function() {
    process$wait(500L)
    if (process$is_alive()) NA else process$get_exit_status() == 0L
  })
}

checked_on_device <- function(outcome) {
  # The stand-in names there each operator whose values the CPU would not supply.
  log <- Sys.getenv("SIMULATED_CUDA_LOG")
  if (file.exists(log)) {
    reason <- chartr("\t", " ", readLines(log, 1L))
    if (outcome == "value") outcome <- paste("value unknown:", reason)
    unlink(log)
  }
  .Call(ffi_default_device_swap, "cuda")
  tryCatch(error = function(error) "ruined the GPU", {
    for (device in rev(seq_len(cuda_device_count()))) cuda_synchronize(device - 1L)
    cuda_set_device(0L)
    outcome
  })
}
