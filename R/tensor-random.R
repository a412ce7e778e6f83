#' Make random numbers repeatable
#'
#' @description
#' torch has its own random number generators, which [base::set.seed()] does not affect. They supply
#' functions such as [torch_rand()], the first weights of a layer, and dropout.
#'
#' * `torch_manual_seed()` seeds the generators of the CPU and of every GPU. The same calls then
#'   give the same numbers again.
#' * `with_torch_manual_seed()` runs `code` with a seed. Afterwards it puts the generators back, so
#'   that later numbers are as if `code` had never run.
#' * `local_torch_manual_seed()` sets a seed until the function that called it exits, and then puts
#'   the generators back in the same way.
#'
#' @details
#' The same seed gives the same numbers as in PyTorch. A GPU draws other numbers than the CPU does.
#'
#' These functions do not seed R's generator. If your code also calls `sample()` or `rnorm()`, call
#' `set.seed()` as well.
#'
#' Each forked process, such as those of [parallel::mclapply()], draws its own numbers. They too
#' are repeatable, if you set the seed before forking.
#'
#' `options(torch.old_seed_behavior = TRUE)` is for code that relies on an older way of seeding.
#' `torch_manual_seed()` then also seeds a second generator, with a number drawn from the first.
#' Functions whose `generator` is `NULL` draw from that second one.
#'
#' @param seed A whole number.
#' @param code The code to run.
#' @param ... Must be empty. It is there so that you give `seed` by name.
#' @param .env The frame of the function at whose exit the generators are put back.
#' @return `with_torch_manual_seed()` gives the value of `code`. The others give `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' torch_manual_seed(1)
#' torch_rand(2)
#' torch_manual_seed(1)
#' torch_rand(2)
#'
#' # The same two numbers again, without disturbing the code around it
#' with_torch_manual_seed(torch_rand(2), seed = 1)
#'
#' fixed_noise <- function(n) {
#'   local_torch_manual_seed(42)
#'   torch_randn(n)
#' }
#' torch_equal(fixed_noise(3), fixed_noise(3))
#' @seealso [torch_get_rng_state()] to resume from the middle of a sequence, and
#'   [torch_generator()] for a separate one.
#' @concept random numbers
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

#' Save and restore the random number generator
#'
#' @description
#' `torch_get_rng_state()` gives a copy of the state of the CPU's generator. It is to torch what
#' `.Random.seed` is to R.
#'
#' `torch_set_rng_state()` puts such a state back. The draws then go on from the point at which you
#' took it. Save the state with a checkpoint, and training can resume with the same random numbers.
#'
#' @param state A result of `torch_get_rng_state()`.
#' @return `torch_get_rng_state()` gives a uint8 tensor with one dimension.
#'   `torch_set_rng_state()` gives `NULL`, invisibly.
#' @examplesIf torch_is_installed()
#' state <- torch_get_rng_state()
#' torch_rand(2)
#'
#' torch_set_rng_state(state)
#' torch_rand(2) # The same two numbers
#' @seealso [torch_manual_seed()], and [cuda_get_rng_state()] for a GPU's generator.
#' @concept random numbers
#' @export
torch_get_rng_state <- function() default_generator("cpu")$get_state()

#' @rdname torch_get_rng_state
#' @export
torch_set_rng_state <- function(state) default_generator("cpu")$set_state(state)

#' A separate random number generator
#'
#' @description
#' `torch_generator()` makes a generator on the CPU. Pass it as the `generator` argument of a
#' function such as [torch_randint()]. Its draws do not affect any others, and
#' [torch_manual_seed()] does not affect it.
#'
#' Every new generator starts from the same seed. So give each its own if they should differ.
#'
#' @return A generator, with these methods:
#'   * `$set_current_seed(seed)` starts it again from a whole number.
#'   * `$current_seed()` gives that number, as an `integer64`.
#'   * `$get_state()` gives a copy of its state, as a uint8 tensor.
#'   * `$set_state(state)` takes it back to such a state.
#' @examplesIf torch_is_installed()
#' generator <- torch_generator()
#' generator$set_current_seed(7)
#' generator$current_seed()
#'
#' state <- generator$get_state()
#' torch_randint(1, 100, size = 3, generator = generator)
#'
#' generator$set_state(state)
#' torch_randint(1, 100, size = 3, generator = generator) # The same three numbers
#' @seealso [with_torch_manual_seed()] for functions that have no `generator` argument.
#' @concept random numbers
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
