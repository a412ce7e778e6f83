test_on_gpu("R's generics give the CPU's values and gradients, on the tensor's device", {
  members <- alist(
    x$T, x$H, x$long(), x$bfloat16(), x$new_tensor(1:2), x$type(x$double()$type()), x$unique(),
    x$detach()$clone()$apply_(abs), tt(data.frame(a = 1, b = 2L), device = x$device),
    cross_product(x, 1:4), t_cross_product(x), sorted_by(x, -x), sort(x > 0), median(x[1:3, 1] > 0)
  )
  for (call in c(generic_calls, matrix_calls, members)) {
    run <- function(device) {
      x <- tt(matrix_for_calls, device = device, requires_grad = TRUE)
      results <- unlist(list(suppressWarnings(eval(call))))
      tracked <- Filter(function(y) y$requires_grad, results)
      Reduce(`+`, lapply(c(sum(x), tracked), sum, na.rm = TRUE))$backward()
      c(results, x$grad)
    }
    expected <- tryCatch(run("cpu"), torch_error = function(error) NULL)
    # Some calls do not fit this shape.
    if (is.null(expected)) next
    problems <- device_differences(run(last_gpu()), expected, last_gpu())
    expect(length(problems) == 0L, c(deparse1(call), problems))
  }
  x <- tt(c(2, NaN), device = "cuda:0")
  expect_identical(x$type(), "torch.cuda.FloatTensor")
  expect_identical(list(x$get_device(), x$is_cpu), list(0L, FALSE))
  expect_equal(summary(x), summary(c(2, NaN)))
})
