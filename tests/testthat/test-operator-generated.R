for (path in dir(test_path("operator-cases"), full.names = TRUE)) {
  test_that(paste("operators give PyTorch's results:", basename(path)), {
    for (case in read_operator_cases(path)) expect_operator_case(case)
  })
}

# The gradients of a case's floating inputs, here and in PyTorch. NULL where there is no derivative.
case_gradients <- function(case) {
  inputs <- fresh_operator_inputs()
  used <- lapply(mget(plain_inputs_of(case), inputs), function(x) {
    x$detach()$requires_grad_(x$is_floating_point() || x$is_complex())
  })
  leaves <- Filter(function(x) x$requires_grad, used)
  code <- c(
    case_python(case), "if not isinstance(result, (torch.Tensor, tuple)): result = []",
    python_backward_from_all, sprintf("[x.grad for x in [%s]]", toString(names(leaves)))
  )
  expected <- tryCatch(do.call(pytorch, c(list(code), used)), pytorch_error = function(error) NULL)
  if (is.null(unlist(expected))) {
    return(NULL)
  }
  torch_manual_seed(1)
  suppressWarnings(backward_from_all(eval(case_call(case), used, inputs)))
  list(actual = lapply(unname(leaves), function(x) x$grad), expected = expected)
}

test_that("operators give PyTorch's gradients", {
  compared <- 0L
  for (case in distinct_operator_cases()) {
    gradients <- case_gradients(case)
    if (is.null(gradients)) next
    problems <- differences(gradients$actual, gradients$expected, 1e-4, "The gradients")
    expect(length(problems) == 0L, c(deparse1(case_call(case)), problems))
    compared <- compared + 1L
  }
  expect_gt(compared, 400L)
})

test_that("0 is refused as a dimension or a position", {
  x <- torch_ones(2, 3)
  zero <- torch_tensor(0:1)
  calls <- alist(
    torch_sum(x, 0), x$sum(c(1, 0)), x$swapaxes(0, 1), x$narrow(1, 0, 1), x$select(1, 0),
    x$index_select(1, zero), torch_index(x, list(zero)), torch_bincount(zero), x$flatten(0),
    x$rot90(1, c(0, 1)), x$norm(dim = 0), torch_tensordot(x, x, list(0, 0)),
    x$scatter(1, zero$unsqueeze(1), 5), linalg_tensorinv(x, 0)
  )
  for (call in calls) expect_error(eval(call), class = "index_error", label = deparse1(call))
})

test_that("positions given to an operator are left as they were", {
  positions <- torch_tensor(c(2L, 1L))
  sparse <- torch_sparse_coo_tensor(positions$unsqueeze(1), c(5, 7))$coalesce()
  torch_tensor(c(5, 7))$gather(1, positions)
  sparse$indices()
  expect_tensor(positions, c(2, 1))
  expect_tensor(sparse$indices(), rbind(1:2))
})

test_that("gradients pass through operators that take or return positions", {
  cases <- c(
    "x$max(dim = 2)[[1]]" = "x.max(1)[0]", "x$median(1)[[1]]" = "x.median(0)[0]",
    "x$sort(2)[[1]]" = "x.sort(1)[0]", "x$topk(2)[[1]]" = "x.topk(2)[0]",
    "x$cummax(2)[[1]]" = "x.cummax(1)[0]", "x$kthvalue(2, 1)[[1]]" = "x.kthvalue(2, 0)[0]",
    "x$gather(2, x$argmin(2, TRUE))" = "x.gather(1, x.argmin(1, True))",
    "x$norm(dim = 1)" = "x.norm(dim = 0)"
  )
  for (code in names(cases)) {
    x <- scrambled(3:4, 1)$requires_grad_()
    eval(str2lang(code))$cumsum(1)$sum()$backward()
    python <- paste0(cases[[code]], ".cumsum(0).sum().backward(); x.grad")
    expect_matches_pytorch(x$grad, python, x = x)
  }
})

test_that("an in-place operator returns the object that it changed", {
  x <- torch_tensor(c(-1, 2))
  expect_identical(tensor_address(x$add_(1)), tensor_address(x))
  expect_identical(tensor_address(torch_relu_(x)), tensor_address(x))
  expect_identical(tensor_address(x$scatter_(1, 1L, 9)), tensor_address(x))
  expect_tensor(x, c(9, 3))
})

test_that("windows take `requires_grad` and follow the default device", {
  expect_true(torch_hann_window(4, requires_grad = TRUE)$requires_grad)
  expect_false(torch_kaiser_window(4)$requires_grad)
  expect_identical(with_device(torch_hann_window(4), device = "meta")$device$type, "meta")
  expect_error(torch_hamming_window(NULL), "window_length", class = "torch_error")
})

test_that("operators on dtypes give dtypes", {
  expect_true(torch_promote_types(torch_int(), torch_half()) == torch_half())
  expect_true(torch_result_type(1L, torch_tensor(1L, dtype = torch_int8())) == torch_int8())
  expect_true(torch_result_type(torch_tensor(1L), torch_tensor(1)) == torch_float())
  expect_true(torch_result_type(torch_tensor(1, dtype = torch_half()), 2) == torch_half())
})

test_that("$set_data() and $retain_grad() change the tensor's state", {
  x <- torch_ones(2, requires_grad = TRUE)
  x$set_data(torch_tensor(c(1, 2, 3)))
  expect_true(x$is_leaf && x$requires_grad)
  doubled <- x * 2
  doubled$retain_grad()
  expect_true(doubled$retains_grad())
  (doubled^2)$sum()$backward()
  expect_tensor(doubled$grad, c(4, 8, 12))
})

test_that("other layouts hold the same values", {
  x <- scrambled(c(4, 4), 1)
  expect_tensor(x$to_sparse_bsr(c(2, 2))$to_dense(), as_array(x))
  expect_tensor(x$to_sparse_bsc(c(2, 2))$to_dense(), as_array(x))
  expect_tensor(torch_eye(3)$to_sparse_csr()$to_sparse()$to_dense(), diag(3))
  rows <- list(torch_ones(1), torch_ones(2))
  nested <- suppressWarnings(aten("_nested_tensor_from_tensor_list", rows))
  expect_tensor(nested$to_padded_tensor(7), rbind(c(1, 7), c(1, 1)))
  skip_if_not(pytorch("torch.backends.mkldnn.is_available()"))
  expect_tensor(x$to_mkldnn()$to_dense(), as_array(x))
})

test_that("a wrong argument gives a classed error that names it", {
  x <- torch_ones(2, 3)
  expect_error(torch_sum(x, keepdim = "yes"), "keepdim", class = "type_error")
  expect_error(x$transpose(1), "dim1", class = "torch_error")
  expect_error(x$sum(1.5), "dim", class = "torch_error")
  expect_error(linalg_cholesky("a"), "`A`", class = "type_error")
  expect_error(x$record_stream(0), "`s`", class = "type_error")
  expect_error(x$sum(3), "3", class = "torch_error")
})
