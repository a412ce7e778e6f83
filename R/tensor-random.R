#' Seeds and generators
#'
#' torch has its own random number generators, which [set.seed()] does not affect. The same seed
#' gives the same numbers as in PyTorch.
#'
#' Each fork, such as those of [parallel::mclapply()], draws its own numbers. The seed fixes them.
#'
#' `torch_generator()` makes an independent generator on the CPU, for the `generator` argument of
#' random functions. It has the methods `$current_seed()`, `$set_current_seed(seed)`,
#' `$get_state()` and `$set_state(state)`.
#'
#' With `options(torch.old_seed_behavior = TRUE)`, `torch_manual_seed()` also seeds a second
#' generator from the first, and functions whose `generator` is `NULL` use that one.
#'
#' @param seed A whole number.
#' @param code Code to run.
#' @param ... Must be empty.
#' @param .env The frame at whose exit the generators are restored.
#' @param state A result of `torch_get_rng_state()`.
#' @return `with_torch_manual_seed()` gives the value of `code`, and `torch_get_rng_state()` the
#'   state of the CPU's generator as a tensor.
#' @examplesIf torch_is_installed()
#' with_torch_manual_seed(torch_rand(2), seed = 1)
#' @export
torch_manual_seed <- function(seed) {
  seed_devices(seed)
  .Call(ffi_setting_swap, "fork_count", 0L)
  second <- NULL
  if (isTRUE(getOption("torch.old_seed_behavior"))) {
    second <- torch_generator()
    second$set_current_seed(torch_randint(1, 1e6, 1, device = "cpu")$item())
  }
  .Call(ffi_implicit_generator_swap, second)
  invisible()
}

#' @rdname torch_manual_seed
#' @export
local_torch_manual_seed <- function(seed, .env = parent.frame()) {
  if (!is.environment(.env)) wrong_type(.env, ".env", "an environment")
  # A seed that is drawn at random must advance the generator.
  force(seed)
  generators <- lapply(c("cpu", cuda_devices_in_use()), default_generator)
  waiting <- cuda_seeds$waiting
  states <- lapply(generators, generator_state)
  implicit <- implicit_generator()
  restore_on_exit(frame = .env, {
    restore_generators(generators, states)
    if (length(generators) == 1L) seed_cuda(waiting)
    .Call(ffi_implicit_generator_swap, implicit)
  })
  local_fork_count(.env)
  torch_manual_seed(seed)
}

#' @rdname torch_manual_seed
#' @export
with_torch_manual_seed <- function(code, ..., seed) {
  check_no_dots(...)
  local_torch_manual_seed(seed)
  code
}

#' @rdname torch_manual_seed
#' @export
torch_get_rng_state <- function() default_generator("cpu")$get_state()

#' @rdname torch_manual_seed
#' @export
torch_set_rng_state <- function(state) default_generator("cpu")$set_state(state)

#' @rdname torch_manual_seed
#' @export
torch_generator <- function() .Call(ffi_generator_get, NULL)

implicit_generator <- function() {
  suspendInterrupts({
    generator <- .Call(ffi_implicit_generator_swap, NULL)
    .Call(ffi_implicit_generator_swap, generator)
    generator
  })
}

generators_in_use <- function() {
  c(lapply(c("cpu", cuda_devices_in_use()), default_generator), implicit_generator())
}

# The state of R's generator and of torch's.
random_state <- function() {
  generators <- generators_in_use()
  states <- lapply(generators, generator_state)
  list(r = r_random_state(), generators = generators, states = states)
}

r_random_state <- function() {
  # R has no seed at first, and code that only readies it would seem to have drawn.
  if (is.null(r_generators$state())) set.seed(NULL)
  r_generators$state()
}

restore_random_state <- function(state) {
  assign(".Random.seed", state$r, envir = globalenv())
  restore_generators(state$generators, state$states)
}

restore_generators <- function(generators, states) {
  for (i in seq_along(generators)) .Call(ffi_generator_state_set, generators[[i]], states[[i]])
}
