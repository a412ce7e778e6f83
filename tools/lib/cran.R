# Usage: cran.R LIBRARY DOWNLOADS install PACKAGE...   installs those that are missing
#        cran.R LIBRARY DOWNLOADS reinstall PACKAGE    installs it alone, from a kept download
# Dependents of torch take the second way, which can never bring in CRAN's torch.

arguments <- commandArgs(trailingOnly = TRUE)
library_path <- arguments[[1L]]
downloads <- arguments[[2L]]
packages <- arguments[-(1:3)]

check_repositories <- function() {
  if (identical(unname(getOption("repos")), "@CRAN@")) {
    stop("R has no CRAN mirror. Set `options(repos = )` in ~/.Rprofile.", call. = FALSE)
  }
}

missing_packages <- function() {
  packages[!nzchar(vapply(packages, function(name) system.file(package = name), ""))]
}

install_missing <- function() {
  if (length(missing_packages()) == 0L) return(invisible())
  check_repositories()
  utils::install.packages(missing_packages(), lib = library_path)
  if (length(missing_packages()) > 0L) {
    stop("Could not install ", toString(missing_packages()), ".", call. = FALSE)
  }
}

source_archive <- function(package) {
  kept <- Sys.glob(file.path(downloads, paste0(package, "_*.tar.gz")))
  if (length(kept) > 0L) return(kept[[length(kept)]])
  check_repositories()
  fetched <- utils::download.packages(package, tempdir(), type = "source")
  if (nrow(fetched) == 0L) stop("Could not download ", package, ".", call. = FALSE)
  dir.create(downloads, showWarnings = FALSE)
  file.copy(fetched[[1L, 2L]], downloads)
  file.path(downloads, basename(fetched[[1L, 2L]]))
}

reinstall <- function() {
  options <- c("--no-docs", "--no-test-load", paste0("--library=", shQuote(library_path)))
  quit(status = tools::Rcmd(c("INSTALL", options, shQuote(source_archive(packages)))))
}

switch(arguments[[3L]], install = install_missing(), reinstall = reinstall())
