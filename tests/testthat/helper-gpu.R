# Runs on the real GPU under tools/check-gpu, and otherwise on the simulated device.
test_on_gpu <- function(description, code) {
  test <- if (nzchar(Sys.getenv("TORCH_TEST_GPU"))) test_that else test_on_simulated_cuda
  eval(as.call(list(test, description, substitute(code))), parent.frame())
}
