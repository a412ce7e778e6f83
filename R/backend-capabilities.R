#' @rdname cuda_is_available
#' @export
cuda_is_available <- function() cuda_device_count() > 0L

#' @rdname cuda_is_available
#' @export
cuda_device_count <- function() if (cuda_usable()) cuda_gate$count else 0L

#' @rdname backends_cudnn_is_available
#' @export
backends_cudnn_is_available <- function() {
  cuda_usable() && .Call(ffi_setting_get, "cudnn_version") > 0L && !cudnn_failed_check()
}

#' @rdname cuda_is_available
#' @export
backends_mps_is_available <- function() device_count("mps") > 0L

#' @rdname backends_cudnn_is_available
#' @export
backends_mkl_is_available <- function() .Call(ffi_setting_get, "has_mkl") == 1L

#' @rdname backends_cudnn_is_available
#' @export
backends_mkldnn_is_available <- function() .Call(ffi_setting_get, "has_mkldnn") == 1L

#' @rdname backends_cudnn_is_available
#' @export
backends_openmp_is_available <- function() .Call(ffi_setting_get, "has_openmp") == 1L

device_count <- function(type) {
  if (torch_is_installed()) suppressWarnings(.Call(ffi_device_count, type)) else 0L
}

#' @rdname torch_set_num_threads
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
