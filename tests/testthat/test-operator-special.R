test_that("the normal distribution function keeps its digits in the lower tail", {
  x <- c(-12, -10, -6, 0, 2)
  expect_tensor(torch_special_ndtr(tt(x))$log(), pnorm(x, log.p = TRUE), "float32")
  by_sample <- torch_vmap(torch_special_ndtr)(tt(3 * x, dtype = "float64"))
  expect_tensor(by_sample$log(), pnorm(3 * x, log.p = TRUE), tolerance = 1e-12)
  expect_tensor(torch_special_ndtr(tt(-1:1)), pnorm(-1:1), "float32")
  expect_tensor(torch_grad(function(x) torch_special_ndtr(x)$sum())(tt(x)), dnorm(x))
})

test_that("a gradient through a special function that has no derivative is an error", {
  x <- tt(0.5, requires_grad = TRUE)
  names <- grep("^torch_special_.*(airy|bessel|polynomial)", getNamespaceExports("torch"))
  names <- getNamespaceExports("torch")[names]
  expect_length(names, 24L)
  for (name in names) {
    result <- do.call(name, c(list(x), if (grepl("polynomial", name)) 2))
    expect_error((x + result)$backward(), paste0(name, ".*detach"), class = "runtime_error")
  }
  total <- function(x) (x + torch_special_bessel_j0(x))$sum()
  expect_error(torch_grad(total)(tt(1)), "no derivative", class = "torch_error")
  expect_error(torch_jacfwd(total)(tt(1)), "derivative", class = "torch_error")
  expect_tensor(torch_special_bessel_j0(x), besselJ(0.5, 0))
  expect_tensor(autograd_grad(x * torch_special_bessel_j0(x$detach()), x)[[1L]], besselJ(0.5, 0))
})

test_that("ldexp() is exact wherever its result is finite", {
  expect_identical(as_array(torch_ldexp(tt(2^c(-100, 100)), tt(c(200L, -200L)))), 2^c(100, -100))
  expect_identical(as_array(tt(2^-149)$ldexp_(tt(276L))), 2^127)
  parts <- torch_frexp(tt(c(1.7e308, 5e-324), dtype = "float64"))
  expect_identical(as_array(torch_ldexp(parts[[1L]], parts[[2L]])), c(1.7e308, 5e-324))
  x <- tt(c(3, 5), requires_grad = TRUE)
  power <- tt(c(7.5, -4), requires_grad = TRUE)
  gradients <- autograd_grad(torch_ldexp(x, power)$sum(), list(x, power))
  expect_tensor(gradients[[1L]], 2^c(7.5, -4))
  expect_tensor(gradients[[2L]], c(3, 5) * 2^c(7.5, -4) * log(2))
})

test_that("a quantile beside an infinite value is R's", {
  values <- c(-Inf, 1, 2, Inf, Inf)
  probs <- 0:8 / 8
  expected <- quantile(values, probs, names = FALSE)
  expect_identical(as_array(torch_quantile(tt(values), tt(probs))), expected)
  expect_identical(as_array(torch_nanquantile(tt(c(NaN, values)), tt(probs))), expected)
  expect_identical(torch_quantile(tt(values), 0.625)$item(), Inf)
  by_row <- torch_vmap(function(x) x$quantile(0.625))(tt(rbind(values, 1:5)))
  expect_identical(as.vector(by_row), c(Inf, 3.5))
})
