#' Versions of CUDA and cuDNN
#'
#' @description
#' * `cuda_runtime_version()` gives the version of CUDA that libtorch was built with.
#' * `backends_cudnn_version()` gives the version of cuDNN that it was built with.
#'
#' They need no GPU. But they are errors if the installed backend was built without CUDA.
#'
#' @return A [base::numeric_version()], which you can compare with a string such as `"12.4"`.
#' @examplesIf torch_is_installed()
#' # With a backend for the CPU only, these are errors
#' try(cuda_runtime_version())
#' try(backends_cudnn_version() >= "9.0")
#' @seealso [torch_sitrep()] shows the version of the driver, and that of the cuDNN which is really
#'   loaded.
#' @concept gpu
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

#' Trade speed against exactness on a GPU
#'
#' @description
#' * `backends_cudnn_flags()` sets the switches of cuDNN. That is NVIDIA's library for convolutions,
#'   batch normalization and recurrent layers.
#' * `backends_cuda_matmul_flags()` sets the switch for matrix products.
#'
#' They work like [base::options()]. Each changes only the switches that you give, for the whole R
#' process, and returns the earlier values. With no argument, it just shows them. They need no GPU.
#'
#' @param enabled Whether cuDNN is used. Without it, those layers are slower. At first it is `TRUE`,
#'   unless cuDNN fails the check that [torch_sitrep()] describes.
#' @param benchmark If `TRUE`, cuDNN times its algorithms for each new shape of input, and keeps the
#'   fastest. That pays when the shapes repeat. At first it is `FALSE`.
#' @param deterministic If `TRUE`, cuDNN uses only those algorithms for convolutions that give the
#'   same result in every run. Keep `benchmark` off too. At first it is `FALSE`.
#' @param allow_tf32 If `TRUE`, a GPU of the Ampere generation or later may round float32 inputs to
#'   the TF32 format. That is faster, but keeps only 10 bits after the point, or about 3 decimal
#'   digits. At first it is `TRUE` for cuDNN and `FALSE` for matrix products.
#' @return A named list with `TRUE` or `FALSE` for each switch, as it was before the call. It is
#'   invisible if you gave a switch. Pass the list to [base::do.call()] to put the switches back.
#' @examplesIf torch_is_installed()
#' before <- backends_cudnn_flags(deterministic = TRUE)
#' str(backends_cudnn_flags())
#' do.call(backends_cudnn_flags, before)
#'
#' # Faster and less exact matrix products
#' before <- backends_cuda_matmul_flags(allow_tf32 = TRUE)
#' do.call(backends_cuda_matmul_flags, before)
#' @seealso [with_autocast()] for 16-bit arithmetic.
#' @concept gpu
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
