# tools/test runs the R code of every guide as it builds them. These tests are for the rest.

guide_files <- function() list.files(source_path("vignettes"), "\\.Rmd$", full.names = TRUE)

without_code <- function(lines) {
  is_fence <- startsWith(lines, "```")
  lines[!is_fence & cumsum(is_fence) %% 2L == 0L]
}

block_at <- function(start, lines) {
  ends <- which(lines == "```")
  lines[seq(start + 1L, min(ends[ends > start]) - 1L)]
}

anchors_of <- function(path) {
  headings <- sub("^#+ ", "", grep("^#+ ", without_code(readLines(path)), value = TRUE))
  gsub(" ", "-", gsub("[^a-z0-9_ -]", "", tolower(headings)))
}

broken_links <- function(path) {
  text <- gsub("`[^`]*`", "", paste(without_code(readLines(path)), collapse = " "))
  links <- regmatches(text, gregexpr("(?<=\\]\\()[^):]+(?=\\))", text, perl = TRUE))[[1L]]
  is_sound <- vapply(links, function(link) {
    file <- sub("#.*", "", link)
    # An installed guide has only the other guides beside it.
    if (endsWith(path, ".Rmd") && nzchar(file)) file <- paste0(sub("\\.html$", "", file), ".Rmd")
    target <- if (nzchar(file)) file.path(dirname(path), file) else path
    file.exists(target) && (!grepl("#", link) || sub(".*#", "", link) %in% anchors_of(target))
  }, NA)
  sprintf("%s: %s", basename(path), links[!is_sound])
}

test_that("every link in the guides and the docs leads to a page and a heading", {
  pages <- c(
    guide_files(), source_path(c("README.md", "NEWS.md")),
    list.files(source_path("docs"), full.names = TRUE)
  )
  expect_identical(unlist(lapply(pages, broken_links)), character())

  page <- withr::local_tempfile(fileext = ".Rmd", lines = c("# A `b()`", "[x](#a-b) [y](#c)"))
  expect_match(broken_links(page), ": #c$")
})

test_that("every guide that the package names exists", {
  files <- c(guide_files(), list.files(source_path("R"), full.names = TRUE))
  lines <- unlist(lapply(files, readLines))
  calls <- unlist(regmatches(lines, gregexpr("vignette\\(\\\\?\"[a-z-]+", lines)))
  expect_gt(length(calls), 0L)
  named <- paste0(sub(".*\"", "", calls), ".Rmd")
  expect_identical(setdiff(named, basename(guide_files())), character())
})

test_that("the website and the README list every guide", {
  skip_if_not_installed("yaml")
  guides <- tools::file_path_sans_ext(basename(guide_files()))
  groups <- yaml::read_yaml(source_path("_pkgdown.yml"))$articles
  expect_setequal(unlist(lapply(groups, `[[`, "contents")), guides)
  readme <- readLines(source_path("README.md"))
  linked <- unlist(regmatches(readme, gregexpr("vignettes/[a-z-]+", readme)))
  expect_setequal(basename(linked), guides)
})

test_that("the README's example learns its product", {
  skip_if_not_installed("luz")
  lines <- readLines(source_path("README.md"))
  code <- block_at(match("library(torch)", lines) - 1L, lines)
  withr::local_package("luz", warn.conflicts = FALSE)
  torch_manual_seed(1)
  session <- new.env(parent = globalenv())
  eval(parse(text = code), session)
  # A model that predicts 0 has an error of 1.
  expect_lt(nnf_mse_loss(predict(session$fitted, session$x)$cpu(), session$y)$item(), 0.2)
})

test_that("the guide to ONNX leads from a fit in R to a prediction in Python", {
  skip_if_not_installed("luz")
  skip_without_onnx()
  lines <- readLines(source_path("vignettes", "onnx.Rmd"))
  python_start <- match("```python", lines)
  python <- block_at(python_start, lines)
  # The first chunk sets up knitr.
  r_starts <- grep("^```\\{r", lines[seq_len(python_start)])[-1L]

  withr::local_package("luz", warn.conflicts = FALSE)
  withr::local_dir(withr::local_tempdir())
  torch_manual_seed(1)
  session <- new.env(parent = globalenv())
  capture.output(eval(parse(text = unlist(lapply(r_starts, block_at, lines))), session))
  printed <- pytorch(folder = getwd(), code = paste(python, collapse = "\n"), "
    import contextlib, io
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()) as printed:
      exec(code)
    printed.getvalue().splitlines()
  ")
  expect_identical(trimws(printed, "right"), sub("^#> ", "", grep("^#> ", python, value = TRUE)))
})
