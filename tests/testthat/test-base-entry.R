test_that("no exported function names anything internal", {
  namespace <- asNamespace("torch")
  exports <- getNamespaceExports("torch")
  # The API itself names these in its defaults.
  base_classes <- c(
    "nn_Module", "Dataset", "IterableDataset", "Sampler", "Optimizer", "LRScheduler"
  )
  internal <- setdiff(names(namespace), c(exports, ".torch_entry", base_classes))
  ours <- Filter(is.function, mget(intersect(exports, names(namespace)), namespace))
  used <- lapply(c(ours, as.list(tensor_methods)), function(fn) {
    intersect(codetools::findGlobals(fn), internal)
  })
  expect_gt(length(used), 100)
  expect_identical(names(which(lengths(used) > 0)), character())
})

# Saved files call these. tools/record-api adds to the list at each release; never remove from it.
test_that("every released entry point still exists", {
  released <- readLines(test_path("files", "entry-points.txt"))
  is_there <- vapply(released, function(name) {
    !is.null(entry_points[[name]] %||% operator_binding(name))
  }, NA)
  expect_identical(released[!is_there], character())
})

test_that("no name is defined twice", {
  files <- Sys.glob(test_path("..", "..", "R", "*.R"))
  skip_if(length(files) == 0L, "the sources are not here")
  code <- do.call(c, lapply(files, parse, keep.source = FALSE))
  assignments <- Filter(function(line) rlang::is_call(line, "<-") && is.name(line[[2]]), code)
  names <- vapply(assignments, function(line) as.character(line[[2]]), "")
  expect_identical(names[duplicated(names)], character())
})

test_that("an entry point from a later version is an error", {
  stub <- entry_stub("nn_from_the_future$forward", NULL)
  expect_error(stub(), "later version", class = "runtime_error")
})

test_that("a stub from before an argument was added runs with its default", {
  earlier <- function(name, kept) entry_stub(name, head(formals(name), kept))
  x <- torch_tensor(c(-1, 2))
  expect_tensor(earlier("nnf_leaky_relu", 1L)(x), c(-0.01, 2))
  expect_tensor(jit_trace(earlier("nnf_leaky_relu", 1L), x)(x * 2), c(-0.02, 4))
  # This default names another argument.
  expect_tensor(earlier("nnf_max_pool2d", 2L)(x$expand(c(1, 2, 2)), 2)$flatten(), 2)
  expect_tensor(earlier("torch_add", 2L)(x, x), c(-2, 4))
})

test_that("a stub keeps missing arguments, laziness and visibility", {
  total <- function(x, dim) torch_sum(x, dim)
  expect_tensor(total(torch_ones(2, 3)), 6)
  by_default <- function(x, dim = 2) torch_sum(x, dim)
  expect_tensor(by_default(torch_ones(2, 3)), c(3, 3))
  expect_invisible(torch_manual_seed(1))
  expect_visible(torch_relu(invisible(tt(1))))
})
