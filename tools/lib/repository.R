# Usage: repository.R NAME=VALUE...
# The second half of tools/build-repo: packs an installed torch, its libtorch and the packages that
# it imports into a repository.

arguments <- commandArgs(trailingOnly = TRUE)
settings <- as.list(stats::setNames(sub("^[^=]*=", "", arguments), sub("=.*", "", arguments)))
this_file <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", this_file, fixed = TRUE)), "bundle.R"))

on_windows <- .Platform$OS.type == "windows"
on_macos <- startsWith(R.version$os, "darwin")
system_name <- if (on_windows) "windows" else if (on_macos) "macos" else "linux"
platform <- paste0(system_name, "-", R.version$arch)
stage <- file.path(settings$scratch, "stage")
package_type <- if (on_windows) "win.binary" else .Platform$pkgType
package_folder <- utils::contrib.url(settings$out, package_type)
# The type of CRAN's R for macOS also names the system, as in "mac.binary.big-sur-arm64".
archive_type <- sub("binary.*", "binary", package_type)

run <- function(command, ...) {
  if (system2(command, c(...)) != 0L) stop("'", command, "' failed.", call. = FALSE)
}

make_folder <- function(...) {
  dir.create(file.path(...), recursive = TRUE, showWarnings = FALSE)
  file.path(...)
}

sha256 <- function(file) substr(system2("sha256sum", "--binary", TRUE, stdin = file), 1L, 64L)

digits <- function(number) format(number, scientific = FALSE)

# Line ends are the same on every platform, as `sha256sum --check` needs.
write_lines <- function(lines, file) writeBin(charToRaw(paste0(lines, "\n", collapse = "")), file)

link_or_copy <- function(files, folder) {
  for (name in names(files)) {
    target <- file.path(folder, name)
    make_folder(dirname(target))
    is_linked <- suppressWarnings(file.link(normalizePath(files[[name]]), target))
    if (!is_linked && !file.copy(files[[name]], target)) {
      stop("Could not copy '", files[[name]], "'.", call. = FALSE)
    }
  }
}

# A server never sees half an archive under its final name.
write_archive <- function(archive, folder, paths) {
  partial <- paste0(archive, ".part")
  unlink(partial)
  on.exit(unlink(partial))
  withr::local_dir(folder)
  level <- paste0("-", settings$compression)
  if (endsWith(archive, ".zip")) {
    run("zip", "-qrX", level, shQuote(c(partial, paths)))
  } else {
    run(
      "tar", "--create", "--hard-dereference", "--owner=0", "--group=0", "--mode=u+rw,go=rX",
      shQuote(c(paste("--use-compress-program=pigz", level), "--file", partial, paths))
    )
  }
  stopifnot(file.rename(partial, archive))
}

copy_to_stage <- function(package) {
  if (!file.copy(package, make_folder(stage), recursive = TRUE)) {
    stop("Could not copy '", package, "'.", call. = FALSE)
  }
  file.path(stage, basename(package))
}

# R reads the text to install a package, and the RDS file once it is installed. NULL drops a field.
set_fields <- function(package, ...) {
  text <- file.path(package, "DESCRIPTION")
  fields <- utils::modifyList(as.list(read.dcf(text)[1L, ]), list(...))
  write.dcf(fields, text, useBytes = TRUE, keep.white = names(fields))
  parsed <- file.path(package, "Meta", "package.rds")
  meta <- readRDS(parsed)
  meta$DESCRIPTION <- unlist(utils::modifyList(as.list(meta$DESCRIPTION), list(...)))
  saveRDS(meta, parsed)
  # CRAN's Windows binaries list the sums of both files, which R checks as it unpacks them.
  unlink(file.path(package, "MD5"))
}

field <- function(package, name) read.dcf(file.path(package, "DESCRIPTION"), name)[[1L]]

# lantern is also made to look in its own folder alone.
bundled_libraries <- function(backend) {
  if (on_windows) return(windows_libraries(settings$libtorch))
  lantern <- file.path(backend, "lib", if (on_macos) "liblantern.dylib" else "liblantern.so")
  if (on_macos) {
    built_on <- file.path(settings$libtorch, "lib")
    run("install_name_tool", "-delete_rpath", shQuote(c(built_on, lantern)))
    return(macos_libraries(lantern, settings$libtorch))
  }
  run("patchelf", "--set-rpath", shQuote(c("$ORIGIN", lantern)))
  linux_libraries(lantern, settings$libtorch)
}

# Adds libtorch to the backend, and gives the paths in it of each of its two parts.
complete_backend <- function(backend) {
  libraries <- bundled_libraries(backend)
  check_cuda_parts(libraries, settings$libtorch)
  licences <- libtorch_licences(settings$libtorch, libraries, settings$licences)
  manifest <- read.dcf(file.path(backend, "backend.dcf"))
  manifest[, "Libraries"] <- "lib"
  write.dcf(manifest, file.path(backend, "backend.dcf"))
  link_or_copy(c(`licenses/lantern/LICENSE.md` = settings$own_licence), backend)
  own_files <- list.files(backend, recursive = TRUE)
  link_or_copy(libraries, file.path(backend, "lib"))
  link_or_copy(licences, file.path(backend, "licenses"))
  list(lantern = own_files, libtorch = setdiff(list.files(backend, recursive = TRUE), own_files))
}

# The records of other kinds and versions stay in the manifest.
write_backend <- function(backend, parts, version) {
  folder <- make_folder(settings$out, "backends", platform)
  about <- read.dcf(file.path(backend, "backend.dcf"))[1L, ]
  records <- do.call(rbind, lapply(names(parts), function(part) {
    archive <- file.path(folder, paste0(part, "-", basename(backend), "-", platform, ".zip"))
    message("Writing ", basename(archive))
    write_archive(archive, backend, parts[[part]])
    c(
      File = basename(archive), Part = part, about[c("Kind", "Libtorch")],
      Package = if (part == "lantern") version else NA, Bytes = digits(file.size(archive)),
      Unpacked = digits(sum(file.size(file.path(backend, parts[[part]])))), SHA256 = sha256(archive)
    )
  }))
  manifest <- file.path(folder, "manifest.dcf")
  if (file.exists(manifest)) records <- rbind(records, read.dcf(manifest, colnames(records)))
  write.dcf(records[!duplicated(records[, "File"]), , drop = FALSE], manifest, width = 200L)
}

# The folders of all the packages that are needed at run time, other than R's own.
imported_packages <- function(torch, extras) {
  known <- utils::installed.packages(c(dirname(torch), .libPaths()), noCache = TRUE)
  known <- known[!duplicated(known[, "Package"]), ]
  needs <- tools::package_dependencies(c("torch", extras), known, c("Depends", "Imports"), TRUE)
  packages <- setdiff(c(extras, unlist(needs)), "torch")
  absent <- setdiff(packages, rownames(known))
  if (length(absent) > 0L) stop("Install ", toString(absent), " first.", call. = FALSE)
  packages <- packages[!known[packages, "Priority"] %in% "base"]
  file.path(known[packages, "LibPath"], packages)
}

stage_import <- function(package) {
  staged <- copy_to_stage(package)
  # Debian moves a package's licence out of it.
  licence <- file.path("/usr/share/doc", paste0("r-cran-", tolower(basename(package))), "copyright")
  if (file.exists(licence)) file.copy(licence, file.path(staged, "COPYRIGHT"))
  staged
}

# Linux has no place for binaries, and so none for each version of R: they go among the sources,
# where R knows them by their Built field, and torch itself says which R it is for.
write_packages <- function(torch, imports, kind) {
  folder <- make_folder(package_folder)
  r <- unlist(getRversion())
  set_fields(
    torch,
    Depends = sprintf("R (>= %d.%d), R (< %d.%d)", r[[1L]], r[[2L]], r[[1L]], r[[2L]] + 1L),
    `Config/torch/kind` = kind, `Config/torch/repository` = if (nzchar(settings$url)) settings$url
  )
  message("Writing torch and ", length(imports), " other packages")
  for (package in c(vapply(imports, stage_import, ""), torch)) {
    # Else R would fetch packages that only a compiler reads.
    set_fields(package, LinkingTo = NULL)
    name <- paste0(basename(package), "_", field(package, "Version"))
    ending <- switch(archive_type, win.binary = ".zip", mac.binary = ".tgz", ".tar.gz")
    write_archive(file.path(folder, paste0(name, ending)), stage, basename(package))
  }
  tools::write_PACKAGES(folder, fields = "Config/torch/kind", type = archive_type)
  if (package_type != "source") copy_index_to_sources()
}

# R on Windows and macOS finds names and dependencies in the index of sources alone, and then takes
# each binary whose version is no older.
copy_index_to_sources <- function() {
  index <- list.files(package_folder, "^PACKAGES", full.names = TRUE)
  sources <- make_folder(utils::contrib.url(settings$out, "source"))
  stopifnot(file.copy(index, sources, overwrite = TRUE))
}

# Every system and version of R reads the same index of sources.
refuse_other_platform <- function() {
  offered <- list.files(settings$out, "^torch_.*\\.(zip|t?gz)$", recursive = TRUE)
  others <- offered[file.path("", dirname(offered)) != utils::contrib.url("", package_type)]
  if (length(others) > 0L) {
    stop(
      "'", settings$out, "' has ", others[[1L]], ", for another system or version of R. Give each ",
      "its own --out, or add this backend alone with --backend-only.",
      call. = FALSE
    )
  }
}

write_sums <- function() {
  files <- list.files(settings$out, "\\.(zip|t?gz)$", recursive = TRUE)
  sums <- vapply(file.path(settings$out, files), sha256, "")
  write_lines(paste0(sums, "  ", files), file.path(settings$out, "SHA256SUMS"))
}

if (settings$backend_only == "false") refuse_other_platform()
imports <- imported_packages(settings$package, scan(text = settings$with, what = "", quiet = TRUE))
torch <- copy_to_stage(settings$package)
backend <- list.files(file.path(torch, "lantern"), full.names = TRUE)
stopifnot(length(backend) == 1L)
parts <- complete_backend(backend)
write_backend(backend, parts, field(torch, "Version"))
if (settings$backend_only == "false") {
  stopifnot(file.copy(list.files(settings$guides, full.names = TRUE), torch, recursive = TRUE))
  write_packages(torch, imports, kind = sub("-.*", "", basename(backend)))
}
write_sums()
