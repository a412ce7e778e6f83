load_help_rules <- function() {
  rules <- new.env(parent = baseenv())
  sys.source(source_path("tools", "lib", "help-rules.R"), rules)
  rules
}

package_pages <- function() {
  lapply(list.files(source_path("man"), "\\.Rd$", full.names = TRUE), tools::parse_Rd)
}

# The problems of a page for `things`. It has none for `f(x)`, unless `...` replaces its parts.
problems_of_page <- function(..., things = list(f = function(x) NULL)) {
  parts <- utils::modifyList(list(
    name = "f", title = "Doubling", description = "\\code{f()} doubles a number.",
    arguments = "\\item{x}{A number.}", value = "A number.", examples = "f(1)"
  ), list(...))
  lines <- c(sprintf("\\alias{%s}", names(things)), sprintf("\\%s{%s}", names(parts), parts))
  page <- tools::parse_Rd(withr::local_tempfile(lines = lines))
  load_help_rules()$help_problems(list(page), things)
}

test_that("every export, method and property has a whole help page", {
  rules <- load_help_rules()
  things <- rules$documented_things(asNamespace("torch"))
  expect_true(all(c("torch_sum", "$add_", "$shape") %in% names(things)))
  expect_identical(rules$help_problems(package_pages(), things), character())
})

test_that("a page that lacks a part is reported", {
  expect_identical(problems_of_page(), character())
  expect_identical(problems_of_page(description = NULL), "f: no description")
  # roxygen repeats the title where a block has no description.
  expect_identical(problems_of_page(description = "Doubling"), "f: no description")
  expect_identical(problems_of_page(value = NULL), "f: no value")
  expect_identical(problems_of_page(value = " "), "f: no value")
  for (arguments in list(NULL, "\\item{y}{A number.}", "\\item{x}{}")) {
    problems <- problems_of_page(arguments = arguments)
    expect_identical(problems, "f: the argument `x` is not described")
  }
  for (examples in list(NULL, "g(1)", "f", "# f(1)", "'f(1)'", "\\dontrun{f(1)}")) {
    expect_identical(problems_of_page(examples = examples), "f: no example calls `f`")
  }
  expect_identical(problems_of_page(seealso = "\\link{g}"), "f: the link to `g` leads nowhere")
  expect_identical(load_help_rules()$help_problems(list(), list(f = sum)), "`f` has no help page")
})

test_that("a page may have 12 functions, with their methods and any number of constants", {
  problems_of_many <- function(count, ...) {
    things <- c(stats::setNames(rep(list(function(x) NULL), count), paste0("torch_", 1:count)), ...)
    uses <- paste0(names(things), ifelse(vapply(things, is.function, NA), "()", ""))
    uses <- uses[!startsWith(uses, "$")]
    problems_of_page(
      things = things, description = toString(sprintf("\\code{%s}", uses)),
      examples = paste(uses, collapse = "; ")
    )
  }
  expect_identical(problems_of_many(12L, `$1` = sum, `$1_` = sum, pi = pi), character())
  expect_identical(problems_of_many(13L), "f: 13 functions share the page")
})

test_that("each function on a shared page needs its own words and its own example", {
  things <- list(f = function(x) NULL, `$g` = function() NULL)
  expect_identical(
    problems_of_page(things = things),
    c("f: the description leaves out `$g`", "f: no example calls `$g`")
  )
  expect_identical(
    problems_of_page(things = things, details = "\\code{x$g()} halves it.", examples = "f(1)$g()"),
    character()
  )
})

test_that("a function's page has its methods, and says what counts from 1", {
  page <- tools::parse_Rd(source_path("man", "torch_topk.Rd"))
  rules <- load_help_rules()
  expect_true("$topk" %in% rules$read_page(page)$aliases)
  expect_match(rules$rd_text(rules$rd_parts(page, "\\usage")), "self$topk(k, ", fixed = TRUE)
  expect_match(rules$rd_text(page), "dim and the positions in the second result count from 1")
})

test_that("every page is in one group of the website's reference", {
  skip_if_not_installed("yaml")
  rules <- load_help_rules()
  groups <- yaml::read_yaml(source_path("_pkgdown.yml"))$reference
  contents <- unlist(lapply(groups, `[[`, "contents"))
  is_concept <- startsWith(contents, "has_concept")
  expect_true(all(file.exists(file.path(source_path("man"), paste0(contents[!is_concept], ".Rd")))))
  listed <- sub(".*\"(.*)\".*", "\\1", contents[is_concept])
  pages <- Filter(function(page) length(rules$rd_parts(page, "\\keyword")) == 0L, package_pages())
  concepts <- vapply(pages, function(page) rules$rd_text(rules$rd_parts(page, "\\concept")), "")
  expect_setequal(concepts, listed)
})
