# libtorch's generators of random numbers.

default_generator <- function(device) .Call(ffi_generator_get, device)

generator_state <- function(generator) .Call(ffi_generator_state_get, generator)

# Seeding a GPU starts CUDA, so until its first use the seed is kept in `waiting`. `original` holds
# the seeds that the GPUs had before that one.
cuda_seeds <- new.env(parent = emptyenv())

seed_devices <- function(seed) {
  if (built_with_cuda()) {
    default_generator("cpu")$set_current_seed(seed)
    seed_cuda(seed)
  } else {
    .Call(ffi_seed_all, seed)
  }
}

# NULL stands for never having been seeded.
seed_cuda <- function(seed) {
  generators <- lapply(cuda_devices_in_use(), default_generator)
  if (length(generators) == 0L) {
    cuda_seeds$waiting <- seed
    return(invisible())
  }
  cuda_seeds$original <- cuda_seeds$original %||%
    lapply(generators, function(generator) generator$current_seed())
  for (i in seq_along(generators)) {
    generators[[i]]$set_current_seed(seed %||% cuda_seeds$original[[i]])
  }
}

#' @export
`$.torch_generator` <- function(x, name) {
  switch(name,
    current_seed = function() bit64::as.integer64(.Call(ffi_generator_seed_get, x)),
    set_current_seed = function(seed) invisible(.Call(ffi_generator_seed_set, x, seed)),
    get_state = function() generator_state(x),
    # A checkpoint that is loaded onto a GPU takes the state along.
    set_state = function(state) {
      invisible(.Call(ffi_generator_state_set, x, check_tensor(state)$cpu()))
    }
  )
}

#' @export
`[[.torch_generator` <- `$.torch_generator`

#' @exportS3Method utils::.DollarNames torch_generator
.DollarNames.torch_generator <- function(x, pattern = "") {
  grep(pattern, c("current_seed", "get_state", "set_current_seed", "set_state"), value = TRUE)
}

#' @export
print.torch_generator <- function(x, ...) {
  cat("torch_generator()\n")
  invisible(x)
}
