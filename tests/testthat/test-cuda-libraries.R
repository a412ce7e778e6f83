test_that("the switches start as PyTorch's do, and each can be set and restored", {
  skip_if(cudnn_failed_check(), "cuDNN is off")
  expect_matches_pytorch(backends_cudnn_flags(), "
    names = ['enabled', 'benchmark', 'deterministic', 'allow_tf32']
    dict(zip(names, map(getattr, [torch.backends.cudnn] * 4, names)))
  ")
  expect_matches_pytorch(
    backends_cuda_matmul_flags(), "{'allow_tf32': torch.backends.cuda.matmul.allow_tf32}"
  )
  for (flags in list(backends_cudnn_flags, backends_cuda_matmul_flags)) {
    start <- flags()
    for (name in names(start)) {
      change <- lapply(start[name], `!`)
      before <- do.call(flags, change)
      expect_identical(flags(), utils::modifyList(start, change))
      do.call(flags, before)
      expect_identical(flags(), start)
    }
  }
})

test_that("a bad switch changes none", {
  expect_error(backends_cudnn_flags(benchmark = TRUE, allow_tf32 = 1), "`allow_tf32`",
    class = "type_error"
  )
  expect_false(backends_cudnn_flags()$benchmark)
})

test_that("a build without CUDA has no versions", {
  skip_if(.Call(ffi_setting_get, "has_cuda") == 1L, "the backend has CUDA")
  expect_false(backends_cudnn_is_available())
  expect_error(cuda_runtime_version(), class = "torch_device_error")
  expect_error(backends_cudnn_version(), class = "torch_device_error")
  expect_identical(build_architectures(), character())
  expect_match(build_description(), "BLAS_INFO=")
})
