# Base R on the same values is the oracle for all of this.

test_that("the reported cases are right", {
  cases <- read_cases(test_path("files", "base-r.tsv"))
  for (i in seq_len(nrow(cases))) expect_case(cases$input[[i]], cases$right[[i]])
})

test_that("generics give R's values, for each shape and dtype, with ties, NaN and Inf", {
  withr::local_seed(1)
  pools <- list(
    float64 = c(-2.5, -1, 0, 0.15, 0.35, 1, 1, 2.5, 4),
    float32 = c(NaN, NaN, Inf, -Inf, -1.5, 0, 2), int64 = -2:4, uint8 = 0:2, bool = c(TRUE, FALSE)
  )
  for (dtype in names(pools)) {
    draw <- function(count) sample(pools[[dtype]], count, replace = TRUE)
    calls <- generic_calls
    # Multiplying wraps around in uint8.
    if (dtype == "uint8") calls <- Filter(function(call) !"*" %in% all.names(call), calls)
    # R has an NA where a tensor's comparison is FALSE.
    if (dtype == "float32") calls <- Filter(function(call) !">" %in% all.names(call), calls)
    expect_like_base_r(calls, draw(7), dtype)
    expect_like_base_r(calls, matrix(draw(12), 6), dtype)
    if (dtype %in% c("uint8", "bool")) next
    expect_like_base_r(calls, array(draw(12), c(3, 2, 2)), dtype)
    expect_like_base_r(calls, draw(1), dtype, shape = integer())
    expect_like_base_r(calls, draw(0), dtype)
  }
  expect_like_base_r(matrix_calls, matrix_for_calls, "float64")
  expect_like_base_r(matrix_calls, round(matrix_for_calls * 2), "int32")
  orders <- alist(aperm(x, c(2, 3, 1)), aperm(x, c(1, 1, 2)))
  expect_like_base_r(orders, array(1:24, 2:4), "int64")
})

test_that("complex tensors give R's values", {
  calls <- alist(
    Re(x), Im(x), Mod(x), Arg(x), Conj(x), t(x), sort(x), sort(x, TRUE), unique(x), mean(x),
    median(x), diff(x), is.na(x), cbind(x, 1), solve(x), cumprod(x), rev(x)
  )
  expect_like_base_r(calls, matrix(c(1 + 2i, -1i, 1 - 1i, 3), 2), "complex128")
})

test_that("quantiles of each type, rounding and special values are R's", {
  calls <- lapply(1:9, function(type) bquote(quantile(x, 0:20 / 20, type = .(type))))
  for (values in list(c(3, 1, 4, 1, 5, 9, 2, 6), c(-Inf, 2, 7, Inf, Inf))) {
    expect_like_base_r(calls, values, "float64")
  }
  values <- c(0:30 / 20, 2.675, -1.005, 1e-310, 123456.789, 1e300, NaN, -Inf)
  x <- tt(values, dtype = "float64")
  for (n in c(-2, 1, 2, 20)) expect_identical(as_array(round(x, n)), round(values, n))
  for (n in 1:3) expect_equal(as_array(signif(x, n)) / values, signif(values, n) / values)
  expect_identical(as_array(factorial(tt(0:12, dtype = "float64"))), factorial(0:12))
  expect_identical(as_array(cospi(tt(0:4 / 2))), cospi(0:4 / 2))
  expect_tensor(log(tt(8), tt(2)), 3)
})

test_that("the gradient of each generic is that of base R's function, by finite differences", {
  # Infinite, or ties that a step would break.
  rough <- c("is.na<-", "length<-", "NA", "signif", "round")
  calls <- c(generic_calls, matrix_calls)
  calls <- Filter(function(call) !any(rough %in% all.names(call)), calls)
  values <- matrix_for_calls + 0.013
  numbers <- function(x) c(unlist(x))
  for (call in calls) {
    expected <- tryCatch(numbers(call_on(call, values)), error = function(error) NULL)
    if (!is.double(expected)) next
    weights <- ifelse(is.na(expected), 0, sin(seq_along(expected)))
    slopes <- vapply(seq_along(values), function(i) {
      at <- function(step) numbers(call_on(call, replace(values, i, values[[i]] + step)))
      sum((at(1e-6) - at(-1e-6)) * weights, na.rm = TRUE) / 2e-6
    }, 0)
    x <- tt(values, dtype = "float64", requires_grad = TRUE)
    result <- torch_cat(lapply(unlist(list(call_on(call, x))), `dim<-`, NULL))
    (sum(x) * 0 + sum(result * weights, na.rm = TRUE))$backward()
    problems <- value_differences(as_array(x$grad), slopes, 1e-5, deparse1(call))
    expect(length(problems) == 0L, paste("The gradient of", problems))
  }
})

test_that("under transforms, generics give what a loop and a backward pass give", {
  # These read values in R, or select by them.
  unbatched <- c("unique", "duplicated", "na.omit", "na.exclude", "subset", "chol")
  values <- matrix_for_calls + 0.013
  samples <- lapply(list(values, values[c(2, 4, 1, 3), ] * 1.1), tt, dtype = "float64")
  for (call in c(generic_calls, matrix_calls)) {
    if (inherits(try(call_on(call, values), silent = TRUE), "try-error")) next
    f <- function(x) torch_cat(lapply(unlist(list(call_on(call, x))), function(x) rev(x)$double()))
    label <- deparse1(call)
    if (!any(unbatched %in% all.names(call))) {
      loop <- torch_stack(lapply(samples, f))
      expect_equal(as_array(torch_vmap(f)(torch_stack(samples))), as_array(loop), label = label)
    }
    x <- samples[[1]]$clone()$requires_grad_()
    weights <- sin(seq_along(f(x)))
    total <- function(x) sum(f(x) * weights, na.rm = TRUE) + sum(x)
    expected <- as_array(autograd_grad(total(x), x)[[1]])
    expect_equal(as_array(torch_grad(total)(samples[[1]])), expected, label = label)
    along <- torch_jvp(total, samples[[1]], samples[[2]])$jvp
    expect_equal(along$item(), sum(expected * as_array(samples[[2]])), label = label)
  }
  expect_error(torch_vmap(sort)(tt(rbind(c(1, NaN), 1:2))), "shape", class = "torch_error")
})

test_that("a NaN that is left out spoils no gradient", {
  for (call in alist(sum(x, na.rm = TRUE), mean(x, na.rm = TRUE), median(x, TRUE), scale(x)[1])) {
    gradient <- function(values) {
      x <- tt(values, requires_grad = TRUE)
      as_array(autograd_grad(sum(call_on(call, x)), x)[[1]])
    }
    expect_equal(gradient(c(1, 5, 2, NaN)), c(gradient(c(1, 5, 2)), 0), tolerance = 1e-6)
  }
})

test_that("results carry R's attributes", {
  values <- replace(matrix_for_calls, 2, NaN)
  x <- tt(values, dtype = "float64")
  for (name in c("scaled:center", "scaled:scale")) {
    expect_tensor(attr(scale(x), name), attr(scale(values), name))
  }
  expect_equal(na.action(na.exclude(x)), na.action(na.exclude(values)))
  expect_tensor(sort(tt(c(3, 1, 3, 2)), TRUE, index.return = TRUE)$ix, order(-c(3, 1, 3, 2)))
  low_rank <- tcrossprod(matrix_for_calls[, 1:2])
  root <- suppressWarnings(chol(tt(low_rank), pivot = TRUE))
  pivot <- attr(root, "pivot")
  expect_identical(attr(root, "rank"), 2L)
  expect_tensor(t(root)$matmul(root), low_rank[pivot, pivot], tolerance = 1e-5)
})

test_that("cross products take vectors as R does, and sort_by() orders by a key", {
  ours <- list(crossprod = cross_product, tcrossprod = t_cross_product)
  if (getRversion() >= "4.4.0") ours <- mget(names(ours), baseenv())
  operands <- list(2, 1:3, c(1, 5), matrix(1:6, 3), matrix(1:6, 2), matrix(1:3, 1), matrix(1:3))
  for (name in names(ours)) {
    for (x in operands) {
      for (y in c(operands, list(NULL))) {
        expected <- tryCatch(get(name)(x, y), error = function(error) NULL)
        if (is.null(expected)) next
        expect_tensor(ours[[name]](tt(x), y), expected)
        if (!is.null(y)) expect_tensor(ours[[name]](x, tt(y)), expected)
      }
    }
  }
  expect_error(ours$crossprod(tt(1:3), 1:2), class = "torch_error")
  by_key <- if (getRversion() >= "4.4.0") get("sort_by") else sorted_by
  expect_tensor(by_key(tt(matrix(1:4, 2)), tt(c(2, 9, 0, 5)), decreasing = TRUE), c(2, 4, 1, 3))
})

test_that("solve() refuses what is singular in its dtype, but not what is only badly scaled", {
  singular <- tt(matrix(1:9 / 10, 3))
  expect_error(solve(singular), "singular", class = "torch_error")
  expect_error(solve(singular, 1:3), "singular", class = "torch_error")
  near <- matrix(c(1, 1, 1, 1 + 2^-23), 2)
  expect_error(solve(tt(near)), "float32", class = "value_error")
  expect_tensor(solve(tt(near), tol = 0), solve(near))
  expect_tensor(solve(tt(diag(c(1e-6, 1e6)))), diag(c(1e6, 1e-6)))
})

test_that("an R value neither widens what it is bound to nor is cut to fit", {
  expect_tensor(cbind(tt(1, dtype = "half"), 2, TRUE), cbind(1, 2, 1), "float16")
  expect_tensor(rbind(0.1, tt(1, dtype = "double")), rbind(0.1, 1), "float64", tolerance = 0)
  expect_tensor(cbind(tt(1L), 0.5), cbind(1, 0.5), "float32")
  expect_tensor(cbind(tt(16777217L), 1), cbind(16777217, 1), "int64", tolerance = 0)
  expect_identical(max(tt(16777217L), 0)$item(), 16777217L)
  expect_tensor(range(tt(200L, dtype = "uint8"), -1, 300), c(-1, 300), "int64")
  expect_tensor(round(tt(127L, dtype = "int8"), -1), 130)
  expect_true(all.equal(tt(1L, dtype = "uint8"), tt(1L)))
  expect_tensor(cbind(tt(1:2), data.frame(a = 3:4)), cbind(1:2, 3:4), "int64")
  expect_warning(cbind(tt(1:3), 1:2), "multiple", class = "torch_warning")
  expect_error(cbind(tt(1), "a"), "`..2` must hold numbers", class = "type_error")
})

test_that("an argument that a generic would ignore is an error", {
  x <- torch_eye(2)
  for (f in list(sort, median, quantile, diff, unique, rep, solve)) {
    expect_error(f(x, axis = 1), "`axis`", class = "type_error")
  }
  for (f in list(sort, median, quantile)) expect_error(f(x, dim = 1), "`dim`", class = "type_error")
  expect_error(sum(x, axis = 1), "`axis`", class = "type_error")
  expect_tensor(do.call(sum, list(first = x, second = 0.5)), 2.5)
  expect_error(rep(x, -1), "`times`", class = "value_error")
  expect_error(`length<-`(tt(1:2), 3), "int64 has no NA", class = "type_error")
  expect_error(solve(torch_ones(2, 2, 2)), "linalg_solve", class = "value_error")
  expect_error(colnames(x) <- c("a", "b"), "names", class = "type_error")
})

test_that("a trace or a replay of generics follows new values", {
  fn <- function(x) {
    cbind(1, solve(x), scale(t(x)), rev(sort(x[, 1])), quantile(x, 1:3 / 4), median(x), gamma(x))
  }
  traced <- jit_trace(fn, tt(matrix_for_calls[1:3, ]))
  compiled <- torch_compile(fn)
  for (by in c(1, 1.1, -0.7, 1.3)) {
    values <- matrix_for_calls[2:4, ] * by
    expect_tensor(traced(tt(values)), fn(values), tolerance = 1e-4)
    expect_tensor(suppressMessages(compiled(tt(values))), fn(values), tolerance = 1e-4)
  }
})
