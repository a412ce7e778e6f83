#' Devices
#'
#' @description
#' A device is the place where a tensor's values are kept, and where operations on it run. The
#' tensors in one operation must normally be on the same device.
#'
#' `torch_device()` makes an object that names a device. It does not check that the machine has
#' that device. `is_torch_device()` tells whether an object is such a name.
#'
#' An argument that takes a device also takes a string, such as `"cpu"` or `"cuda:0"`.
#'
#' @param type One of these strings. It may end in an index, as in `"cuda:0"`.
#'   * `"cpu"`: the main processor and its memory.
#'   * `"cuda"`: an NVIDIA GPU.
#'   * `"mps"`: the GPU of a Mac.
#'   * `"meta"`: no memory at all. A tensor there has a shape and a dtype, but no values.
#' @param index Which device of that type, **counted from 0**. With no index, `"cuda"` means the
#'   current GPU.
#' @param x Any object.
#' @return `torch_device()` gives a device. It has the properties `$type`, a string, and `$index`,
#'   an integer or `NULL`. Two devices are `==` if both properties agree, so `"cuda"` is not equal
#'   to `"cuda:0"`. `is_torch_device()` gives `TRUE` or `FALSE`.
#' @examplesIf torch_is_installed()
#' device <- torch_device(if (cuda_is_available()) "cuda" else "cpu")
#' torch_ones(2, device = device)
#'
#' second_gpu <- torch_device("cuda", 1)
#' second_gpu$index
#' second_gpu == torch_device("cuda:1")
#'
#' is_torch_device(device)
#' is_torch_device("cpu")
#' @seealso [tensor_to] to move a tensor, [with_device()] to set a default, and
#'   `vignette("gpu", package = "torch")`. `vignette("tested", package = "torch")` says which
#'   devices have been tested.
#' @concept dtypes and devices
#' @export
torch_device <- function(type, index = NULL) {
  device <- as_device(type, "type")
  if (is.null(index)) {
    return(device)
  }
  if (!is.null(device$index)) value_error("`type` already has an index, so leave `index` out.")
  as_device(sprintf("%s:%.0f", device$type, check_whole_number(index, min = 0)), "index")
}

#' @rdname torch_device
#' @export
is_torch_device <- function(x) inherits(x, "torch_device")

#' Set the device of new tensors for a while
#'
#' @description
#' Functions such as [torch_zeros()] and [torch_randn()] make their result on the CPU, unless you
#' give them a `device`. These two functions change that default. New layers then make their weights
#' on that device too.
#'
#' * `with_device()` changes it while `code` runs.
#' * `local_device()` changes it until the function that called it exits.
#'
#' They do not affect [torch_tensor()], and they move no tensor that already exists. Functions such
#' as [torch_zeros_like()] still follow their input.
#'
#' @param code The code to run.
#' @param device A [device][torch_device()], or a string such as `"cuda"`.
#' @param ... Must be empty. It is there so that you give the next argument by name.
#' @param .env The frame of the function at whose exit the default is put back.
#' @return `with_device()` gives the value of `code`. `local_device()` gives `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' # On the meta device, even a huge layer takes no memory
#' layer <- with_device(nn_linear(1e5, 1e5), device = "meta")
#' layer$weight$shape
#'
#' noise_on <- function(device) {
#'   local_device(device)
#'   torch_randn(2) + torch_rand(2)
#' }
#' noise_on("meta")$device
#'
#' # The default is the CPU again
#' torch_zeros(1)$device
#' @seealso [tensor_to] to move a tensor.
#' @concept dtypes and devices
#' @export
with_device <- function(code, ..., device) {
  local_device(device, ...)
  code
}

#' @rdname with_device
#' @export
local_device <- function(device, ..., .env = parent.frame()) {
  check_no_dots(...)
  if (!is.environment(.env)) wrong_type(.env, ".env", "an environment")
  force(device)
  suspendInterrupts({
    before <- .Call(ffi_default_device_swap, device)
    restore_on_exit(.Call(ffi_default_device_swap, before), .env)
  })
  invisible()
}

as_device <- function(x, arg = "device") .Call(ffi_as_constant, x, "torch_device", arg)

#' @export
as.character.torch_device <- function(x, ...) constant_name(as_device(x))

#' @export
`$.torch_device` <- function(x, name) {
  parts <- strsplit(constant_name(as_device(x)), ":", fixed = TRUE)[[1L]]
  switch(name,
    type = parts[[1L]],
    index = if (length(parts) > 1L) as.integer(parts[[2L]])
  )
}

#' @export
`[[.torch_device` <- `$.torch_device`

#' @exportS3Method utils::.DollarNames torch_device
.DollarNames.torch_device <- function(x, pattern = "") {
  grep(pattern, c("index", "type"), value = TRUE)
}

#' @export
format.torch_device <- function(x, ...) {
  paste0("torch_device(type='", x$type, "'", if (!is.null(x$index)) ", index=", x$index, ")")
}

#' @export
print.torch_device <- function(x, ...) print_formatted(x)

#' @export
Ops.torch_device <- function(e1, e2) compare_constants(.Generic, e1, e2, "torch_device")
