# Usage: document.R PACKAGE_FOLDER

this_file <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
this_folder <- dirname(gsub("~+~", " ", this_file, fixed = TRUE))
source(file.path(this_folder, "layers.R"))
source(file.path(this_folder, "help-members.R"))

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
source_package <- function(files) {
  package <- new.env(parent = imported_names(files))
  methods::setPackageName("torch", package)
  for (file in files) sys.source(file, package, keep.source = FALSE)
  package
}

invisible(Sys.setlocale("LC_COLLATE", "C"))
setwd(commandArgs(trailingOnly = TRUE)[[1L]])
files <- load_order(Sys.glob("R/*.R"))
# roxygen2 would follow Collate, and begin the page of a layer with its `nnf_` functions.
invisible(desc::desc_del("Collate"))
tryCatch(
  roxygen2::roxygenise(
    roclets = c("namespace", "help_roclet()"), load_code = function(path) source_package(files)
  ),
  finally = desc::desc_set_collate(basename(files))
)
