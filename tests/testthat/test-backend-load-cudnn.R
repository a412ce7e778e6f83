# NVIDIA's own cuDNN. Making a descriptor loads its parts and needs no GPU.
skip_unless_linux()
skip_if_not(is_cuda_kind(chosen_backend()$kind), "the backend has no CUDA")
skip_if(nzchar(Sys.getenv("SIMULATED_CUDA_DRIVER")), "the stand-in has taken cuDNN's place")

test_that("cuDNN lives with rival parts on LD_LIBRARY_PATH, which end a plain process", {
  loaded <- in_new_process(function() {
    torch:::load_backend()
    torch:::loaded_libraries()
  })
  cudnn <- loaded[basename(loaded) == "libcudnn.so.9"]
  skip_if(length(cudnn) == 0L, "this libtorch does not link cuDNN 9")

  # Whichever version this is, it asks for one of these names first.
  ours <- normalizePath(file.path(dirname(cudnn), "libcudnn_ops.so.9"))
  system <- withr::local_tempdir()
  rivals <- file.path(system, unique(c(paste0("libcudnn_ops.so.9.", 0:30), basename(ours))))
  file.copy(build_stand_in(withr::local_tempfile(fileext = ".so"), "rival"), rivals)
  withr::local_envvar(LD_LIBRARY_PATH = paste0(system, ":", Sys.getenv("LD_LIBRARY_PATH")))

  make_descriptor <- function(cudnn, use_loader) {
    if (use_loader) torch:::load_backend()
    .C(getNativeSymbolInfo("cudnnCreateTensorDescriptor", dyn.load(cudnn)), raw(8L))[[1L]]
  }
  expect_true(any(in_new_process(make_descriptor, list(cudnn, TRUE)) != 0))
  expect_error(in_new_process(make_descriptor, list(cudnn, FALSE)), "crashed or was killed")
})
