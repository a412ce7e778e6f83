# What R prints when `lines` are typed at its prompt, which is where the debugger reads them too.
typed_at_prompt <- function(lines) {
  script <- withr::local_tempfile(lines = c("library(torch)", "x <- torch_ones(1, 2)", lines))
  withr::local_envvar(`_R_CHECK_BROWSER_NONINTERACTIVE_` = NA)
  processx::run(
    file.path(R.home("bin"), "R"), c("--quiet", "--no-save"),
    stdin = script, stderr_to_stdout = TRUE, timeout = 120
  )$stdout
}

test_that("a stub prints the code that it runs", {
  printed <- function(fn) paste(utils::capture.output(print(fn)), collapse = "\n")
  expect_match(printed(nnf_cross_entropy), "likelihood_loss(", fixed = TRUE)
  expect_match(printed(torch_ones(1)$half), "aten(\"to.dtype\"", fixed = TRUE)
  saved <- serialize(nn_linear(1, 1), NULL)
  expect_match(printed(unserialize(saved)$forward), "aten(\"linear\"", fixed = TRUE)
  expect_length(grepRaw("aten", saved, fixed = TRUE), 0L)
  expect_length(grepRaw(find.package("torch"), saved, fixed = TRUE), 0L)
})

test_that("the debugger steps through the code behind a stub", {
  shown <- typed_at_prompt(c(
    "debugonce(nnf_cross_entropy)", "nnf_cross_entropy(x, 1L)", "n", "s", "n",
    "cat('It runs', operator, '\\n')", "c"
  ))
  expect_match(shown, "debug: likelihood_loss(", fixed = TRUE)
  expect_match(shown, "debug: input <- as_operand(input, target)", fixed = TRUE)
  expect_match(shown, "It runs cross_entropy_loss", fixed = TRUE)
})

test_that("a module's call stops in a `forward` that is being debugged, and no longer", {
  shown <- typed_at_prompt(c(
    "doubler <- nn_module(forward = function(x) x * 2)()",
    "model <- nn_sequential(doubler, nn_linear(2, 3))",
    "debug(model[[2]]$forward)",
    "y <- model(x)", "n", "cat('It gets', as_array(input), '\\n')", "c",
    "y <- model(x)", "c",
    "undebug(model[[2]]$forward)",
    "debugonce(doubler$forward)",
    "y <- model(x)", "c",
    "cat('Same:', torch_equal(y, model(x)), '\\n')",
    "cat('Sealed:', torch:::is_sealed(model[[2]]), '\\n')"
  ))
  expect_length(gregexpr("debugging in", shown)[[1L]], 3L)
  for (line in c("debug: aten(\"linear\"", "It gets 2 2", "Same: TRUE", "Sealed: TRUE")) {
    expect_match(shown, line, fixed = TRUE)
  }
})
