# Objects and their methods in a compiled function.

test_that("an R6 object's fields and methods take effect, and the rest of it is no obstacle", {
  expect_follows(
    {
      g <- 1
      Base <- R6::R6Class(public = list(shift = function(y) y + g))
      Trainer <- R6::R6Class(
        inherit = Base, lock_objects = FALSE,
        public = list(
          k = 2, calls = 0, w = torch_ones(3),
          shift = function(y) super$shift(y) * self$doubled,
          run = function(y) self$shift(private$scaled(y)),
          set = function(j) private$j <- j,
          save = function() saveRDS(self, "never")
        ),
        private = list(j = 1, scaled = function(y) y * self$w * private$j),
        active = list(doubled = function() self$k * 2)
      )
      trainer <- Trainer$new()
      f <- compile(function(x) trainer$run(x))
    },
    {
      trainer$calls <- trainer$calls + 1
      f(x)
    },
    trainer$k <- 3, trainer$set(5), g <- 2, trainer$w <- torch_randn(3), trainer <- Trainer$new()
  )
})

test_that("an object may be an argument, be made inside, or have a method chosen by a string", {
  expect_follows(
    {
      g <- h <- 1
      how <- "add"
      Thing <- R6::R6Class(public = list(
        k = 2, by_add = function(y) y + self$k + g, by_times = function(y) y * h,
        save = function() saveRDS(self, "never")
      ))
      thing <- Thing$new()
      f <- compile(function(x, object) Thing$new()$by_times(object[[paste0("by_", how)]](x)))
    },
    f(x, thing),
    thing$k <- 3, g <- 2, h <- 2, how <- "times"
  )
})

test_that("S3 methods take effect, also those that are written later", {
  expect_follows(
    {
      a <- b <- d <- 1
      apply_to <- function(object, y) UseMethod("apply_to")
      apply_to.default <- function(object, y) y
      apply_to.numeric <- function(object, y) y * object * a
      predict.line <- function(object, y, ...) y * object$slope + b
      length.line <- function(x) d
      plot.line <- function(x, ...) graphics::lines(x)
      line <- structure(list(slope = torch_ones(3)), class = "line")
      f <- compile(function(x) {
        apply_to(line, predict(line, apply_to(2, x))) * sum(seq_along(line))
      })
    },
    f(x),
    a <- 2, b <- 2, d <- 2, line$slope <- torch_randn(3), apply_to.line <- function(object, y) -y
  )
})

test_that("a method that is registered for a generic of another package takes effect", {
  table <- environment(stats::predict)$.__S3MethodsTable__.
  withr::defer(rm("predict.test_line", envir = table))
  expect_follows(
    {
      k <- 1
      registerS3method("predict", "test_line", function(object, y) y * k, asNamespace("stats"))
      line <- structure(list(), class = "test_line")
      f <- compile(function(x) predict(line, x))
    },
    f(x),
    k <- 2
  )
})

test_that("S4 methods and slots take effect", {
  expect_follows(
    {
      k <- j <- 1
      here <- environment()
      setClass("TestLine", representation(slope = "ANY", shift = "numeric"), where = here)
      suppressMessages(setGeneric("test_along", where = here, function(line, y) {
        standardGeneric("test_along")
      }))
      setMethod("test_along", "TestLine", function(line, y) y * line@slope + line@shift * k, here)
      setMethod("length", "TestLine", function(x) j, here)
      line <- new("TestLine", slope = torch_ones(3), shift = 1)
      f <- compile(function(x) test_along(line, x) * length(line))
    },
    f(x),
    k <- 2, j <- 2, line@shift <- 3, line@slope <- torch_randn(3), line@slope$add_(1),
    setMethod("test_along", "TestLine", function(line, y) -y, here)
  )
})

test_that("a Reference Class's fields and methods take effect", {
  expect_follows(
    {
      g <- 1
      Scaler <- setRefClass(
        "TestScaler",
        fields = list(k = "numeric", w = "ANY"), where = environment(),
        methods = list(
          inner = function(y) y * w + g, run = function(y) inner(y) * k,
          keep = function() if (k < 0) saveRDS(k, "never")
        )
      )
      scaler <- Scaler$new(k = 2, w = torch_ones(3))
      scaler$keep()
      f <- compile(function(x) scaler$run(x))
    },
    f(x),
    scaler$k <- 3, scaler$w <- torch_randn(3), g <- 2
  )
})

test_that("data frames and formulas take effect", {
  expect_follows(
    {
      k <- 1
      table <- data.frame(date = c(1, 2, 4), y = 0)
      formula <- y ~ I(date * k) - 1
      f <- compile(function(x) x$mm(torch_tensor(model.matrix(formula, table))) + table$y[[1]])
    },
    f(x),
    k <- 2, table$date[[2]] <- 3, table$y <- 1
  )
})
