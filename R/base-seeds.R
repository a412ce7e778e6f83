# R's own random numbers.

keeping_r_seed <- function(code) {
  seed <- r_generators$state()
  restore_on_exit({
    assign(".Random.seed", seed, envir = globalenv())
    if (is.null(seed)) rm(list = ".Random.seed", envir = globalenv())
  })
  code
}

r_generators <- list(
  state = function() globalenv()$.Random.seed,
  draw = function(count) sample.int(.Machine$integer.max, count, replace = TRUE),
  peek = function(count) keeping_r_seed(r_generators$draw(count)),
  with_seed = function(seed, code) {
    keeping_r_seed({
      set.seed(seed)
      code
    })
  }
)
