# Prints the folders of the R packages that the GPU check needs.

installed <- installed.packages()
installed <- installed[!duplicated(rownames(installed)), ]
wanted <- c("torch", "luz", "testthat", "callr", "safetensors", "Matrix", "codetools")
needed <- unlist(tools::package_dependencies(
  wanted, installed,
  which = c("Depends", "Imports"), recursive = TRUE
))
base <- rownames(installed)[installed[, "Priority"] %in% "base"]
# These serve downloads and windows, and would bring dozens of system libraries.
packages <- setdiff(c(base, wanted, needed), c("curl", "tcltk"))
writeLines(c(find.package(packages), R.home("library/translations")))
