test_that("dtypes and devices compare, print and survive serialization", {
  copy <- function(x) unserialize(serialize(x, NULL))
  expect_true(copy(torch_long()) == torch_int64())
  expect_true(torch_float() != torch_double())
  expect_identical(copy(torch_float()), tt(1)$dtype)
  expect_false(identical(copy(torch_float()), copy(torch_long())))
  expect_output(print(torch_bfloat16()), "^torch_BFloat16$")
  expect_identical(torch_half()$.type(), "Half")
  expect_true(torch_half()$is_floating_point)
  expect_false(torch_cfloat()$is_floating_point)
  expect_error(torch_float() == "float", "`e2`", class = "type_error")

  device <- copy(torch_device("cuda", 1))
  expect_identical(list(device$type, device$index), list("cuda", 1L))
  expect_true(device == torch_device("cuda:1"))
  expect_true(device != torch_device("cuda"))
  expect_null(torch_device("cpu")$index)
  expect_output(print(device), "torch_device(type='cuda', index=1)", fixed = TRUE)
  expect_output(print(torch_device("cpu")), "torch_device(type='cpu')", fixed = TRUE)
  expect_error(torch_device("cuda:x"), "`type`", class = "value_error")
  expect_error(torch_device("cuda:0", 1), "`index`", class = "value_error")

  expect_true(copy(torch_strided()) == torch_strided())
  expect_true(is_torch_memory_format(torch_preserve_format()) && !is_torch_layout(torch_float()))
  expect_output(print(torch_per_tensor_affine()), "torch_per_tensor_affine")
})

test_that("limits are PyTorch's", {
  limits <- "i = getattr(torch, f)(getattr(torch, dtype)); {n: float(getattr(i, n)) for n in names}"
  floats <- c("float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "float8_e5m2")
  for (dtype in c(floats, "uint8", "int8", "int16", "int32")) {
    ours <- if (dtype %in% floats) torch_finfo(dtype) else torch_iinfo(dtype)
    f <- if (dtype %in% floats) "finfo" else "iinfo"
    expect_identical(ours, pytorch(limits, f = f, dtype = dtype, names = names(ours)))
  }
  expect_identical(as.character(torch_iinfo("long")$max), "9223372036854775807")
  expect_error(torch_finfo("long"), "torch_iinfo", class = "value_error")
})
