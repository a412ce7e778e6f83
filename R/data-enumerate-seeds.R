# Returns `function(i, code)`, which runs `code` with R's and torch's generators seeded for batch
# `i` and then puts them back. The seeds are read from the generators without advancing them, so a
# dataset that draws nothing leaves the program's random numbers as `coro::loop()` would. One that
# does draw advances the generator once, so that the next pass gets other seeds.
batch_seeder <- function(count) {
  with_r_seed <- generator_seeder(r_generators, count)
  with_torch_seed <- generator_seeder(torch_generators, count)
  function(i, code) with_r_seed(i, with_torch_seed(i, code))
}

generator_seeder <- function(generators, count) {
  seeds <- generators$peek(count)
  advanced <- FALSE
  function(i, code) {
    drew <- FALSE
    restore_on_exit(if (drew) {
      generators$draw(count)
      advanced <<- TRUE
    })
    generators$with_seed(seeds[[i]], {
      before <- if (!advanced) generators$state()
      value <- code
      drew <- !advanced && !identical(generators$state(), before)
      value
    })
  }
}

torch_generators <- list(
  state = function() {
    lapply(generators_in_use(), function(x) .Call(ffi_tensor_to_bytes, generator_state(x)))
  },
  draw = function(count) {
    as_array(torch_randint(0, .Machine$integer.max, count, dtype = torch_int32(), device = "cpu"))
  },
  peek = function(count) {
    state <- torch_get_rng_state()
    restore_on_exit(torch_set_rng_state(state))
    torch_generators$draw(count)
  },
  with_seed = function(seed, code) with_torch_manual_seed(code, seed = seed)
)
