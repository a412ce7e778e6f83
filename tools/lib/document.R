# Usage: document.R PACKAGE_FOLDER

# The names that `@importFrom` tags ask for, so that roxygen2 knows the imported generics.
imported_names <- function(files) {
  imports <- new.env(parent = globalenv())
  tags <- grep("^#' *@importFrom ", unlist(lapply(files, readLines)), value = TRUE)
  for (words in strsplit(tags, " +")) {
    for (name in gsub("[`\"]", "", words[-(1:3)])) {
      imports[[name]] <- getExportedValue(words[[3L]], name)
    }
  }
  imports
}

# roxygen2's own source loader attaches every import, and bit64 then masks `:` and `match()`.
source_package <- function(path) {
  files <- sort(Sys.glob(file.path(path, "R", "*.R")), method = "radix")
  package <- new.env(parent = imported_names(files))
  methods::setPackageName("torch", package)
  for (file in files) sys.source(file, package, keep.source = FALSE)
  package
}

invisible(Sys.setlocale("LC_COLLATE", "C"))
setwd(commandArgs(trailingOnly = TRUE)[[1L]])
roxygen2::roxygenise(load_code = source_package)
