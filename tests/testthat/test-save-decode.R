# Files that mlverse/torch wrote are kept outside the repository.
mlverse_file <- function(name) {
  folder <- Sys.getenv("TORCH_TEST_MLVERSE_FILES", test_path("../../../shared/compat/files"))
  skip_if_not(dir.exists(folder), "mlverse/torch's sample files are absent")
  file.path(folder, name)
}

test_that("mlverse/torch's version 3 tensors and lists open", {
  expect_tensor(torch_load(mlverse_file("v3-tensor.pt")), matrix(1:6 / 2, 2), "float32")
  x <- torch_load(mlverse_file("v3-list.pt"))
  expect_named(x, c("a", "none", "inner", "g"))
  expect_tensor(x$a, 1:3, "int64")
  expect_tensor(x$inner$b, c(TRUE, FALSE), "bool")
  expect_tensor(x$inner$c, c(1 + 3i, 2 + 4i), "complex64")
  expect_tensor(x$g, 2.5)
  expect_identical(list(x$none, x$inner$label, x$g$requires_grad), list(NULL, "x", TRUE))
  expect_false(x$a$requires_grad)
})

test_that("mlverse/torch's checkpoints give their weights and optimizer state", {
  for (name in c("v3-checkpoint-adam.pt", "v3-checkpoint-ignite-adam.pt")) {
    checkpoint <- torch_load(mlverse_file(name))
    model <- nn_linear(2, 1)$load_state_dict(checkpoint$model)
    expect_tensor(model(torch_ones(2)), 1.7)
    expect_tensor(checkpoint$optimizer$state[["1"]]$exp_avg, matrix(0.1, 1, 2))
  }
})

test_that("mlverse/torch's version 2 and whole modules are refused by name", {
  module <- '{"__metadata__":{"__r__":"{\\"type\\":\\"module\\",\\"version\\":3}"}}'
  module <- safetensors_bytes(module)
  expect_error(torch_load(module), "state_dict", class = "torch_file_unsupported")
  expect_error(torch_load(mlverse_file("v2-list.pt")), "0.12", class = "torch_file_unsupported")
})

test_that("a safetensors file from Python opens as a named list", {
  path <- withr::local_tempfile()
  tensors <- "tensors = dict(
    w=torch.arange(6.).reshape(2, 3), h=torch.ones(2).bfloat16(), n=torch.tensor(3),
    e=torch.zeros(0, 2), b=torch.tensor([True]), c=torch.tensor([1 + 2j]))"
  write <- c("from safetensors.torch import save_file", "save_file(tensors, path, dict(a='b'))")
  pytorch(c(tensors, write), path = path)
  expect_matches_pytorch(torch_load(path), c(tensors, "tensors"))
})

test_that("a later format asks for an update", {
  bytes <- with_header(torch_serialize(torch_ones(1)), "format\\\":1", "format\\\":2")
  expect_error(torch_load(bytes), "Update torch", class = "torch_file_unsupported")
})

test_that("a tensor that is described wrongly is an error about the file", {
  bytes <- torch_serialize(list(torch_ones(2), torch_eye(2)$to_sparse()))
  edits <- list(
    c("float32", "float64"), c("float32", "decimal"), c(":false", ":null"), c(":false", ":[]"),
    c("[2,2],\\\"device", "[1,1],\\\"device"), c("sparse_coo", "sparse_csr"),
    c("\\\"entry", "\\\"other")
  )
  for (edit in edits) {
    expect_error(torch_load(with_header(bytes, edit[[1]], edit[[2]])), class = "torch_file_error")
  }
})
