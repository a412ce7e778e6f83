#' Choose and inspect a GPU
#'
#' @description
#' GPUs are numbered from 0. One of them is the current GPU, which is the one that `device = "cuda"`
#' means. At first that is GPU 0.
#'
#' * `cuda_current_device()` gives the number of the current GPU.
#' * `cuda_set_device()` makes another GPU the current one. Tensors that exist stay where they are.
#' * `cuda_get_device_capability()` gives a GPU's compute capability, which is NVIDIA's version
#'   number for its features. An A100 has 8.0, for example.
#'
#' If CUDA cannot be used, these are errors that say why. Test for that with [cuda_is_available()].
#'
#' @param device A GPU: its number from 0, a string such as `"cuda:1"`, or a [torch_device()].
#'   `NULL` means the current GPU.
#' @return `cuda_current_device()` gives an integer. `cuda_set_device()` gives the number of the GPU
#'   that was current before, invisibly. `cuda_get_device_capability()` gives two integers, named
#'   `Major` and `Minor`.
#' @examplesIf torch_is_installed()
#' if (cuda_is_available()) {
#'   # Switch to the last GPU, and back
#'   before <- cuda_set_device(cuda_device_count() - 1)
#'   print(cuda_current_device())
#'   print(cuda_get_device_capability())
#'   print(torch_ones(2, device = "cuda")$device)
#'   cuda_set_device(before)
#' }
#' @seealso `vignette("gpu", package = "torch")`.
#' @concept gpu
#' @export
cuda_current_device <- function() device_property(usable_gpu(NULL), "index")

#' @rdname cuda_current_device
#' @export
cuda_set_device <- function(device) {
  gpu <- usable_gpu(device)
  before <- cuda_current_device()
  device_command(gpu, "select")
  invisible(before)
}

#' @rdname cuda_current_device
#' @export
cuda_get_device_capability <- function(device = cuda_current_device()) {
  stats::setNames(device_property(usable_gpu(device), "capability"), c("Major", "Minor"))
}

#' Wait for a GPU to finish its work
#'
#' @description
#' An operator on a GPU returns at once, and the GPU does the work afterwards.
#'
#' * `cuda_synchronize()` waits until an NVIDIA GPU has done all its work.
#' * `backends_mps_synchronize()` waits for the GPU of a Mac.
#'
#' You need them only to measure time. Reading a tensor's values, as with `$item()`, waits by
#' itself. Each is an error if there is no such GPU.
#'
#' @inheritParams cuda_current_device
#' @return `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' if (cuda_is_available()) {
#'   x <- torch_randn(200, 200, device = "cuda")
#'   cuda_synchronize()
#'   system.time({
#'     y <- torch_mm(x, x)
#'     cuda_synchronize()
#'   })
#' }
#'
#' if (backends_mps_is_available()) {
#'   y <- torch_ones(200, 200, device = "mps")$sum()
#'   backends_mps_synchronize()
#' }
#' @seealso [with_torch_profiler()] for the time of each operator.
#' @concept gpu
#' @export
cuda_synchronize <- function(device = NULL) device_command(usable_gpu(device), "synchronize")

#' @rdname cuda_synchronize
#' @export
backends_mps_synchronize <- function() device_command("mps", "synchronize")

#' Save and restore a GPU's random numbers
#'
#' @description
#' Each GPU has a random number generator of its own.
#'
#' * `cuda_get_rng_state()` gives the state of that generator.
#' * `cuda_set_rng_state()` puts a state back. The generator then repeats the numbers that it gave
#'   after the state was taken.
#'
#' Store the state in a checkpoint, so that training resumes with the same random numbers. To start
#' all generators from a seed, use [torch_manual_seed()].
#'
#' @param device A GPU: its number from 0, a string such as `"cuda:1"`, or a [torch_device()].
#'   `NULL` means all the GPUs.
#' @param state A result of `cuda_get_rng_state()`, taken with the same `device`.
#' @return For one GPU, `cuda_get_rng_state()` gives a uint8 tensor with one dimension, on the CPU.
#'   For `NULL`, it gives a list with such a tensor for each GPU. `cuda_set_rng_state()` is called
#'   for its effect.
#' @examplesIf torch_is_installed()
#' if (cuda_is_available()) {
#'   state <- cuda_get_rng_state()
#'   first <- torch_rand(2, device = "cuda")
#'   cuda_set_rng_state(state)
#'   again <- torch_rand(2, device = "cuda")
#'   torch_equal(first, again)
#' }
#' @seealso [torch_get_rng_state()] for the CPU.
#' @concept gpu
#' @export
cuda_get_rng_state <- function(device = NULL) {
  if (is.null(device)) {
    return(lapply(seq_len(require_cuda()) - 1L, cuda_get_rng_state))
  }
  default_generator(usable_gpu(device))$get_state()
}

#' @rdname cuda_get_rng_state
#' @export
cuda_set_rng_state <- function(state, device = NULL) {
  if (!is.null(device)) {
    # A checkpoint loaded with `device = "cuda"` has its states there too.
    return(default_generator(usable_gpu(device))$set_state(check_tensor(state)$cpu()))
  }
  count <- require_cuda()
  if (!is.list(state) || length(state) != count) {
    value_error(
      "`state` must be a list with a tensor for each of the ", count, " GPUs, not ",
      describe(state), ". To set one GPU's state, give `device`."
    )
  }
  for (i in seq_len(count)) check_tensor(state[[i]], paste0("state[[", i, "]]"))
  for (i in seq_len(count)) cuda_set_rng_state(state[[i]], i - 1L)
}

# The GPU that a `device` argument names, once it is known to work.
usable_gpu <- function(device) {
  gpu <- as_gpu(device)
  require_cuda(gpu$index %||% 0L)
  gpu
}

as_gpu <- function(device) {
  if (is.numeric(device)) {
    return(torch_device("cuda", check_whole_number(device, 0, .Machine$integer.max)))
  }
  gpu <- as_device(device %||% "cuda")
  if (gpu$type != "cuda") {
    value_error("`device` must be a GPU, such as 0 or \"cuda:0\", not \"", as.character(gpu), "\".")
  }
  gpu
}

# Both go to the driver at once, so call `require_cuda()` first.
# The names are in src/runtime/devices.cpp.
device_property <- function(device, name) .Call(ffi_device_property, device, name)

device_command <- function(device, name) invisible(.Call(ffi_device_command, device, name))
