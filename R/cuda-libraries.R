#' Versions of CUDA and cuDNN
#'
#' The versions that libtorch was built with. They need no GPU, and are an error for a build without
#' CUDA. [torch_sitrep()] shows the driver's version and the cuDNN that is really loaded.
#'
#' @return A [numeric_version()].
#' @examplesIf torch_is_installed() && backends_cudnn_is_available()
#' cuda_runtime_version()
#' backends_cudnn_version()
#' @export
cuda_runtime_version <- function() {
  code <- .Call(ffi_setting_get, "cuda_runtime_version")
  if (code == 0L) lacks_library("CUDA runtime")
  version_from_digits(code, c(1000L, 10L, 1L))
}

#' @rdname cuda_runtime_version
#' @export
backends_cudnn_version <- function() {
  code <- .Call(ffi_setting_get, "cudnn_version")
  if (code == 0L) lacks_library("cuDNN")
  # 8.9.7 is 8907, and 9.1.0 is 90100.
  version_from_digits(code, c(if (code < 10000L) 1000L else 10000L, 100L, 1L))
}

version_from_digits <- function(code, units) {
  numeric_version(paste(c(code, code %% units[-length(units)]) %/% units, collapse = "."))
}

lacks_library <- function(name) {
  require_cuda()
  runtime_error("This build of libtorch has no ", name, ".", class = "torch_device_error")
}

#' Switches for cuDNN and TF32
#'
#' Like [options()], these set the switches that are given, for the whole process, and return all as
#' they were. `do.call()` with that list restores them.
#'
#' @param enabled Whether convolutions, batch normalization and RNNs use cuDNN. Without it they are
#'   slower. At first `TRUE`, unless cuDNN fails the start-up check.
#' @param benchmark Whether cuDNN times its algorithms for each new input shape and keeps the
#'   fastest. It pays when the shapes repeat. At first `FALSE`.
#' @param deterministic Whether cuDNN uses only convolution algorithms that give the same result in
#'   every run. Keep `benchmark` off too. At first `FALSE`.
#' @param allow_tf32 Whether GPUs from Ampere on may round float32 inputs to a 10-bit mantissa,
#'   which is faster. At first `TRUE` for cuDNN and `FALSE` for matrix products.
#' @return A named list of the switches before the call, invisibly if any was given.
#' @examplesIf torch_is_installed()
#' before <- backends_cudnn_flags(benchmark = TRUE)
#' backends_cudnn_flags()$benchmark
#' do.call(backends_cudnn_flags, before)
#' @export
backends_cudnn_flags <- function(enabled = NULL, benchmark = NULL, deterministic = NULL,
                                 allow_tf32 = NULL) {
  # The check may turn cuDNN off, which a list taken before it would undo.
  cuda_usable()
  if (isTRUE(enabled) && cudnn_failed_check()) {
    runtime_error(
      "`enabled` cannot be TRUE: cuDNN failed the start-up check, and using it could end R. ",
      "`torch_sitrep()` gives the reason.",
      class = "torch_device_error"
    )
  }
  swap_flags(
    list(
      enabled = enabled, benchmark = benchmark, deterministic = deterministic,
      allow_tf32 = allow_tf32
    ),
    c("cudnn_enabled", "cudnn_benchmark", "cudnn_deterministic", "cudnn_tf32")
  )
}

#' @rdname backends_cudnn_flags
#' @export
backends_cuda_matmul_flags <- function(allow_tf32 = NULL) {
  swap_flags(list(allow_tf32 = allow_tf32), "matmul_tf32")
}

swap_flags <- function(flags, settings) {
  names(settings) <- names(flags)
  given <- names(Filter(Negate(is.null), flags))
  for (name in given) check_flag(flags[[name]], name)
  before <- lapply(settings, function(setting) .Call(ffi_setting_get, setting) == 1L)
  for (name in given) .Call(ffi_setting_swap, settings[[name]], flags[[name]])
  if (length(given) > 0L) invisible(before) else before
}
