# Runs the R code in the guides of docs/. What a block prints must be its `#>` lines, if it has any.

guide_blocks <- function(path, language = "r") {
  lines <- readLines(path, encoding = "UTF-8")
  starts <- which(lines == paste0("```", language))
  starts <- starts[lines[starts - 1L] != "<!-- not run -->"]
  ends <- which(lines == "```")
  lapply(starts, function(start) lines[seq(start + 1L, min(ends[ends > start]) - 1L)])
}

guides <- c(
  "tensors", "autograd", "transforms", "modules", "fine-tuning", "data", "saving", "from-pytorch",
  "compiling", "distributions", "optimizers"
)

expect_shown <- function(printed, block) {
  shown <- sub("^#> ", "", grep("^#> ", block, value = TRUE))
  if (length(shown) > 0L) expect_identical(trimws(printed, "right"), shown)
}

# In a new folder, which stays the working one until `frame` exits. Gives the guide's path.
local_guide_run <- function(guide, frame = parent.frame()) {
  path <- test_path("..", "..", "docs", paste0(guide, ".md"))
  skip_if_not(file.exists(path), "The guides are not part of the built package")
  path <- normalizePath(path)
  blocks <- guide_blocks(path)
  expect_gt(length(blocks), 0L)

  withr::local_dir(withr::local_tempdir(.local_envir = frame), .local_envir = frame)
  torch_manual_seed(1)
  session <- new.env(parent = globalenv())
  for (block in blocks) {
    printed <- capture.output(
      source(exprs = parse(text = block), local = session, echo = FALSE, print.eval = TRUE)
    )
    expect_shown(printed, block)
  }
  path
}

for (guide in guides) {
  test_that(paste0("the code in docs/", guide, ".md runs and prints what is shown"), {
    local_guide_run(guide)
  })
}

test_that("the code in docs/onnx.md leads from a fit in R to a prediction in Python", {
  skip_if_not_installed("luz")
  skip_without_onnx()
  withr::local_package("luz", warn.conflicts = FALSE)
  block <- guide_blocks(local_guide_run("onnx"), "python")[[1L]]
  printed <- pytorch(folder = getwd(), code = paste(block, collapse = "\n"), "
    import contextlib, io
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
      exec(code)
    printed.getvalue().splitlines()
  ")
  expect_shown(printed, block)
})
