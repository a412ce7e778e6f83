test_that("operators are reached by name, counting from 1", {
  x <- tt(rbind(c(3, 9, 3), c(8, 1, 2)))
  image <- x$unsqueeze(1)
  cases <- list(
    "x.sum(0)" = by_name("torch_sum", !!!list(x, dim = 1)),
    "x * (1 - x * x)" = by_name("torch_tanh_backward", x, output = x),
    "x.softmax(0)" = by_name("torch__softmax", x, 1, FALSE),
    "x.softmax(1)" = by_name("torch__softmax", dim = -1, x, half_to_float = FALSE),
    "x[:, 1]" = by_name("torch_select_copy", x, 2, 2),
    "x[:, [2, 0]]" = by_name("torch__unsafe_index", x, list(NULL, tt(c(3L, 1L)))),
    "x.permute(1, 0)" = by_name("torch_permute_copy", x, c(2, 1)),
    "[x.nanmedian(1)[0], x.nanmedian(1)[1] + 1]" = by_name("torch_nanmedian", x, 2),
    "v, i, n = x.unique(True, True, True); [v, i + 1, n]" =
      by_name("torch__unique2", x, TRUE, TRUE, TRUE),
    "v, i = F.max_pool2d(x[None], 2, return_indices=True); [v, i + 1]" =
      by_name("torch_max_pool2d_with_indices", image, 2),
    "F.max_pool2d(x[None], 2)" = by_name("torch_max_pool2d", image, 2)
  )
  for (code in names(cases)) expect_matches_pytorch(cases[[code]], code, x = x)
})

test_that("a call by name warns, and names what is wrong", {
  expect_warning(call_torch_function("torch_abs", tt(1)), class = "torch_unchecked_call")
  for (name in c("sum", "torch_", "torch_no_such_thing", "torch_add.Tensor")) {
    expect_error(by_name(name, tt(1)), "`name`", class = "value_error")
  }
  expect_error(by_name(NA), "`name`", class = "type_error")
  expect_error(by_name("torch__softmax", tt(1), 0, FALSE), "starts at 1")
  expect_error(by_name("torch_tanh_backward", tt(1), "a"), "`output`", class = "type_error")
})
