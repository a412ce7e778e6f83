# Usage: help-pages.R cpu|gpu
# Runs the examples of the help pages, and checks that they reach the exports that they are about.
# Those that ask for a GPU must do so when there is one. With `cpu`, also compares pages and code.

library(torch)
this_file <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", this_file, fixed = TRUE)), "help-rules.R"))

# These download or change a reader's backends, so only the tests run them. The last needs a Mac.
never_reached <- c(
  "install_torch", "install_torch_backend", "install_torch_from_file", "get_install_libs_url",
  "torch_use_backend", "torch_remove_backend", "backends_mps_synchronize"
)

# Gives the page's exports that its code never looked up.
run_example <- function(page) {
  unreached <- setdiff(intersect(page$aliases, getNamespaceExports("torch")), reexports)
  watched <- new.env(parent = globalenv())
  lapply(unreached, function(name) {
    makeActiveBinding(name, env = watched, fun = function() {
      unreached <<- setdiff(unreached, name)
      getExportedValue("torch", name)
    })
  })
  utils::capture.output(suppressMessages(
    source(exprs = page$code, local = new.env(parent = watched), print.eval = TRUE)
  ))
  unreached
}

example_problems <- function(page, has_gpu) {
  unreached <- tryCatch(run_example(page), error = identity, warning = identity)
  if (inherits(unreached, "condition")) {
    sprintf("The example of %s fails: %s", page$name, conditionMessage(unreached))
  } else if (has_gpu || !asks_for_gpu(page)) {
    sprintf("The example of %s never reaches %s", page$name, setdiff(unreached, never_reached))
  }
}

asks_for_gpu <- function(page) "cuda_is_available" %in% page$used

has_gpu <- commandArgs(trailingOnly = TRUE) == "gpu"
stopifnot(cuda_is_available() == has_gpu)
pages <- lapply(tools::Rd_db("torch"), read_page)
if (has_gpu) pages <- Filter(asks_for_gpu, pages)
grDevices::pdf(NULL)
# Examples show errors with try().
options(try.outFile = nullfile())
set.seed(1)
torch_manual_seed(1)
findings <- unlist(lapply(pages, example_problems, has_gpu))
if (!has_gpu) {
  findings <- c(findings, format(tools::codoc("torch")), format(tools::checkDocFiles("torch")))
}
writeLines(c(findings, sprintf("Ran the examples of %d pages.", length(pages))))
quit(status = as.integer(length(findings) > 0L))
