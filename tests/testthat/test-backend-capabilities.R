test_that("the capabilities are those that PyTorch reports", {
  expect_matches_pytorch(
    c(
      backends_mkl_is_available(), backends_mkldnn_is_available(), backends_openmp_is_available(),
      backends_mps_is_available()
    ),
    "b = torch.backends; [x.is_available() for x in (b.mkl, b.mkldnn, b.openmp, b.mps)]"
  )
})

test_that("waiting for an absent MPS device is an error", {
  skip_if(backends_mps_is_available())
  expect_error(backends_mps_synchronize(), "mps", ignore.case = TRUE, class = "torch_error")
})
