# The members that people carry over from PyTorch.

test_that("every public member of PyTorch's tensor is here, or has a reason not to be", {
  skip_if(libtorch_release() != "2.6", "The reasons are for PyTorch 2.6")
  reasons <- c(
    "PyTorch has deprecated or removed it." =
      "eig lstsq new reinforce resize resize_as solve storage_type symeig volatile",
    "It serves Python's classes, NumPy or exporting." =
      "as_subclass dim_order module_load name numpy",
    "There is no such device or layout here." =
      "ipu is_ipu is_maia is_mtia is_nested is_vulkan is_xla mtia xpu",
    "Storages are no objects here, and processes share none." =
      "is_shared share_memory_ untyped_storage",
    "The only hook of a tensor is `$register_hook()`." = "register_post_accumulate_grad_hook"
  )
  theirs <- unlist(pytorch("[name for name in dir(torch.Tensor) if name[0] != '_']"))
  expect_setequal(setdiff(theirs, tensor_members()), unlist(strsplit(reasons, " ")))
})

test_that("the short conversions are PyTorch's", {
  x <- tt(c(1.7, 100.2))
  for (name in c("long", "int", "short", "char", "byte", "bfloat16", "cfloat", "cdouble")) {
    expect_matches_pytorch(x[[name]](), sprintf("x.%s()", name), x = x)
  }
  expect_matches_pytorch(
    list(
      x$type(), x$long()$type(), x$to_sparse_coo()$type(), x$to("meta")$type(),
      x$type(torch_int()), x$type("torch.DoubleTensor"), x$double()$new_tensor(1:2)
    ),
    c(
      "[x.type(), x.long().type(), x.to_sparse_coo().type(), x.to('meta').type(),",
      " x.type(torch.int), x.type('torch.DoubleTensor'), x.double().new_tensor([1, 2])]"
    ),
    x = x
  )
  expect_error(x$type("torch.Nothing"), "`dtype`", class = "value_error")
})

test_that("facts about a tensor are PyTorch's", {
  x <- tt(array(1:24, 2:4), dtype = "int16")
  part <- x[2, 2:3]
  expect_matches_pytorch(
    list(
      part$storage_offset(), part$nbytes, part$itemsize, part$nelement(), part$ndimension(),
      part$get_device(), as.numeric(part$data_ptr()) - as.numeric(x$data_ptr()),
      x$is_cpu, x$is_meta, x$to("meta")$is_meta, x$is_mps, x$is_xpu, x$is_mkldnn
    ),
    c(
      "x = x.contiguous(); part = x[1, 1:3]",
      "[part.storage_offset(), part.nbytes, part.itemsize, part.nelement(), part.ndimension(),",
      " part.get_device(), part.data_ptr() - x.data_ptr(),",
      " x.is_cpu, x.is_meta, x.to('meta').is_meta, x.is_mps, x.is_xpu, x.is_mkldnn]"
    ),
    x = x
  )
  expect_true(x$layout == torch_strided() && x$to_sparse()$layout == torch_sparse_coo())
  expect_error(x$to_sparse()$nbytes, "sparse", class = "type_error")
  expect_identical(tt(rbind(1:2, 3:4))$tolist(), list(list(1L, 2L), list(3L, 4L)))
  expect_identical(torch_scalar_tensor(0.5)$tolist(), 0.5)
  expect_identical(torch_ones(2, 0)$tolist(), list(list(), list()))
})

test_that("transposes, factors and distinct values are PyTorch's", {
  expect_all_same_derivatives(
    alist("x.T" = x$T, "x.H" = x$H, "x.lu()[0]" = x$lu()[[1]]),
    x = random_leaf(2, 3)
  )
  expect_tensor(tt(array(1:24, 2:4))$T, aperm(array(1:24, 2:4)))
  expect_tensor(tt(cbind(1i, 2))$H, rbind(-1i, 2))
  expect_tensor(tt(c(7, 5, 7))$unique(return_inverse = TRUE)[[2]], c(2, 1, 2))
})

test_that("an R function can be applied to each element in place", {
  x <- tt(rbind(c(1, 2), c(3, 4)))
  expect_tensor(x$apply_(function(a) a^2), rbind(c(1, 4), c(9, 16)))
  x$map_(tt(c(1, 2)), `-`)
  expect_tensor(x, rbind(c(0, 2), c(8, 14)))
  expect_tensor(x$map2_(tt(3), tt(c(1, 9)), max), rbind(c(3, 9), c(8, 14)))
  expect_error(x$apply_(function(a) 1:2), "one number", class = "value_error")
  expect_error(x$requires_grad_()$apply_(sqrt), "gradient", class = "runtime_error")
})

test_that("a misspelt name is an error that suggests the nearest", {
  x <- tt(1)
  expect_error(x$shpae, "`shpae`. Did you mean `shape`?", fixed = TRUE, class = "value_error")
  expect_error(x[["require_grad"]], "mean `requires_grad`", class = "value_error")
  expect_error(x$nothing_like_it, "`nothing_like_it`. See", class = "value_error")
})
