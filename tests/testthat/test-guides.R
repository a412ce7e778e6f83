# Runs the R code in the guides of docs/. What a block prints must be its `#>` lines, if it has any.

guide_blocks <- function(path) {
  lines <- readLines(path, encoding = "UTF-8")
  starts <- which(lines == "```r")
  starts <- starts[lines[starts - 1L] != "<!-- not run -->"]
  ends <- which(lines == "```")
  lapply(starts, function(start) lines[seq(start + 1L, min(ends[ends > start]) - 1L)])
}

guides <- c(
  "tensors", "autograd", "transforms", "modules", "fine-tuning", "data", "saving", "from-pytorch",
  "compiling", "distributions", "optimizers"
)

for (guide in guides) {
  test_that(paste0("the code in docs/", guide, ".md runs and prints what is shown"), {
    path <- test_path("..", "..", "docs", paste0(guide, ".md"))
    skip_if_not(file.exists(path), "The guides are not part of the built package")
    blocks <- guide_blocks(path)
    expect_gt(length(blocks), 0L)

    withr::local_dir(withr::local_tempdir())
    torch_manual_seed(1)
    session <- new.env(parent = globalenv())
    for (block in blocks) {
      printed <- capture.output(
        source(exprs = parse(text = block), local = session, echo = FALSE, print.eval = TRUE)
      )
      shown <- sub("^#> ", "", grep("^#> ", block, value = TRUE))
      if (length(shown) > 0L) expect_identical(trimws(printed, "right"), shown)
    }
  })
}
