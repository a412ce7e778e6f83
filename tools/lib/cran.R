# Usage: cran.R LIBRARY DOWNLOADS install PACKAGE...   installs those that are missing
#        cran.R LIBRARY DOWNLOADS reinstall PACKAGE    installs it alone, from a kept download
#        cran.R LIBRARY DOWNLOADS unpack PACKAGE DIR   puts that download's files in DIR/PACKAGE
# Dependents of torch take the second way, which can never bring in CRAN's torch.

arguments <- commandArgs(trailingOnly = TRUE)
library_path <- arguments[[1L]]
downloads <- arguments[[2L]]
packages <- arguments[-(1:3)]
script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
tools_folder <- dirname(dirname(gsub("~+~", " ", script, fixed = TRUE)))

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

# The current release stands in for a tested one that the mirror no longer has.
source_archive <- function(package) {
  tested <- utils::read.delim(file.path(tools_folder, "dependents.tsv"), colClasses = "character")
  name <- paste0(package, "_", tested$version[tested$package == package], ".tar.gz")
  if (file.exists(file.path(downloads, name))) return(file.path(downloads, name))
  check_repositories()
  folders <- utils::contrib.url(getOption("repos"), "source")
  for (url in file.path(c(folders, file.path(folders, "Archive", package)), name)) {
    fetched <- file.path(tempdir(), name)
    status <- try(utils::download.file(url, fetched, mode = "wb"), silent = TRUE)
    if (identical(status, 0L)) return(keep(fetched))
  }
  fetched <- utils::download.packages(package, tempdir(), type = "source")
  if (nrow(fetched) == 0L) stop("Could not download ", package, ".", call. = FALSE)
  keep(fetched[[1L, 2L]])
}

keep <- function(archive) {
  dir.create(downloads, showWarnings = FALSE)
  file.copy(archive, downloads, overwrite = TRUE)
  file.path(downloads, basename(archive))
}

reinstall <- function() {
  options <- c("--no-docs", "--no-test-load", paste0("--library=", shQuote(library_path)))
  quit(status = tools::Rcmd(c("INSTALL", options, shQuote(source_archive(packages)))))
}

unpack <- function(package, folder) {
  quit(status = utils::untar(source_archive(package), exdir = folder, extras = "--no-same-owner"))
}

switch(arguments[[3L]],
  install = install_missing(),
  reinstall = reinstall(),
  unpack = unpack(packages[[1L]], packages[[2L]])
)
