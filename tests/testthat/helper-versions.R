libtorch_release <- function() numeric_version(.Call(ffi_backend_version))[, 1:2]

skip_without_named_tensors <- function() {
  skip_if_not(has_named_tensors(), "This libtorch has no named tensors")
}

dropped_operators <- function() {
  if (libtorch_release() >= "2.14") c("torch_cholesky", "$cholesky", "torch_qr", "$qr")
}
