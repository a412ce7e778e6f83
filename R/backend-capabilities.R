#' What the backend can use
#'
#' These give `FALSE` or 0, with no message, where the hardware or the support for it is absent.
#'
#' @return `cuda_device_count()` gives an integer, the others `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' device <- if (cuda_is_available()) "cuda" else "cpu"
#' torch_ones(2, device = device)
#' @export
cuda_is_available <- function() cuda_device_count() > 0L

#' @rdname cuda_is_available
#' @export
cuda_device_count <- function() if (cuda_usable()) cuda_gate$count else 0L

#' @rdname cuda_is_available
#' @export
backends_cudnn_is_available <- function() {
  cuda_usable() && .Call(ffi_setting_get, "cudnn_version") > 0L && !cudnn_failed_check()
}

#' @rdname cuda_is_available
#' @export
backends_mps_is_available <- function() device_count("mps") > 0L

#' @rdname cuda_is_available
#' @export
backends_mkl_is_available <- function() .Call(ffi_setting_get, "has_mkl") == 1L

#' @rdname cuda_is_available
#' @export
backends_mkldnn_is_available <- function() .Call(ffi_setting_get, "has_mkldnn") == 1L

#' @rdname cuda_is_available
#' @export
backends_openmp_is_available <- function() .Call(ffi_setting_get, "has_openmp") == 1L

device_count <- function(type) {
  if (torch_is_installed()) suppressWarnings(.Call(ffi_device_count, type)) else 0L
}

#' Threads
#'
#' The threads that one operator may use on the CPU, and those that run independent operators. The
#' latter can be set only once, before they are first used.
#'
#' @param num_threads A whole number from 1 to 1024.
#' @return The getters give an integer; the setters give `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' torch_set_num_threads(torch_get_num_threads())
#' @export
torch_set_num_threads <- function(num_threads) set_threads("threads", num_threads)

#' @rdname torch_set_num_threads
#' @export
torch_set_num_interop_threads <- function(num_threads) set_threads("interop_threads", num_threads)

#' @rdname torch_set_num_threads
#' @export
torch_get_num_threads <- function() .Call(ffi_setting_get, "threads")

#' @rdname torch_set_num_threads
#' @export
torch_get_num_interop_threads <- function() .Call(ffi_setting_get, "interop_threads")

set_threads <- function(setting, num_threads) {
  .Call(ffi_setting_swap, setting, check_whole_number(num_threads, 1, 1024))
  invisible()
}
