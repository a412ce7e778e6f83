test_that("formulas in free sizes, and what is proved of them, agree with R's arithmetic", {
  withr::local_seed(1)
  local_onnx_graph()
  sizes <- expand.grid(a = c(1:12, 999), b = c(2:9))
  free <- list(
    a = new_atom("free", list(), "int", name = "a", low = 1, high = Inf, key = "a"),
    b = new_atom("free", list(), "int", name = "b", low = 2, high = 9, key = "b")
  )
  formula <- function(depth) {
    if (depth == 0L) return(sample(list(quote(a), quote(b), sample(-3:6, 1L) + 0), 1L)[[1L]])
    divisor <- sample(list(quote(a), quote(b), quote(2 * a), quote(a + b), 2, 3, -2), 1L)[[1L]]
    switch(sample(4L, 1L),
      call(sample(c("+", "-", "*"), 1L), formula(depth - 1L), formula(depth - 1L)),
      call(sample(c("lesser", "greater"), 1L), formula(depth - 1L), formula(depth - 1L)),
      call(sample(c("%/%", "%%"), 1L), formula(depth - 1L), divisor),
      call(sample(c("floor", "ceiling"), 1L), call("/", formula(depth - 1L), divisor))
    )
  }
  for (i in 1:150) {
    whole <- formula(sample(3L, 1L))
    for (code in list(whole, call(sample(c("<", ">=", "==", "!="), 1L), whole, formula(1L)))) {
      expected <- eval(code, c(sizes, lesser = pmin, greater = pmax))
      number <- eval(code, free)
      bounds <- number_bounds(number)
      is_right <- all(
        number_at(number, sizes) == expected, expected >= bounds[[1]], expected <= bounds[[2]]
      )
      expect_true(is_right, label = deparse1(code))
    }
  }
})
