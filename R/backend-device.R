#' Devices
#'
#' Where a tensor lives. Wherever a device is taken, a string such as `"cuda:0"` works too. A device
#' has the properties `$type` and `$index`, and compares with `==`.
#'
#' `with_device()` and `local_device()` set the device of creation functions, and so of new layers.
#' They do not affect [torch_tensor()].
#'
#' @param type `"cpu"`, `"cuda"`, `"mps"` or `"meta"`, perhaps with an index as in `"cuda:0"`.
#' @param index Which device of that type, from 0.
#' @param x Any object.
#' @param code Code to run.
#' @param device A device.
#' @param ... Must be empty.
#' @param .env The frame at whose exit the device is restored.
#' @return `torch_device()` gives a device, and `with_device()` the value of `code`.
#' @examplesIf torch_is_installed()
#' with_device(torch_empty(1e5, 1e5), device = "meta")$device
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

#' @rdname torch_device
#' @export
with_device <- function(code, ..., device) {
  local_device(device, ...)
  code
}

#' @rdname torch_device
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
