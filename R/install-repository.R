# A repository's `backends/` folder, which docs/hosting.md describes.

max_manifest_bytes <- 2^20

repository_address <- function() {
  option <- getOption("torch.repository")
  if (!is.null(option)) check_string(option, "options(torch.repository)")
  description <- file.path(getNamespaceInfo(package_env, "path"), "DESCRIPTION")
  stamped <- read_manifest(description)[["Config/torch/repository"]]
  Find(nzchar, c(option, Sys.getenv("TORCH_REPOSITORY"), stamped))
}

# The files that the repository has for this platform and this version of the package.
repository_files <- function() {
  repository <- repository_address()
  if (is.null(repository)) return(list())
  folder <- address_in(repository, "backends", backend_platform())
  manifest <- address_in(folder, "manifest.dcf")
  if (is_web_address(manifest)) {
    copy <- withr::local_tempfile()
    manifest <- download_to(manifest, copy, limit = max_manifest_bytes)
  }
  Filter(function(file) !is_outdated(file$package), read_repository_manifest(manifest, folder))
}

# Whether a lantern that was built from this version of the package lacks later additions.
is_outdated <- function(version) {
  built <- numeric_version(version %||% NA_character_, strict = FALSE)
  isTRUE(built < getNamespaceVersion(package_env)[[1L]])
}

manifest_patterns <- c(
  File = "[A-Za-z0-9][A-Za-z0-9._+-]*", Part = "lantern|libtorch", Kind = "cpu|cuda|cu[0-9]{3}",
  Libtorch = "[0-9]{1,4}(\\.[0-9]{1,4}){2}", Bytes = "[0-9]{1,15}", Unpacked = "[0-9]{1,15}",
  SHA256 = "[0-9a-fA-F]{64}", Package = "([0-9]{1,4}([.-][0-9]{1,4})+)?"
)

read_repository_manifest <- function(path, folder) {
  refuse <- function(...) {
    install_error(
      "manifest", "Cannot use '", shown_address(address_in(folder, "manifest.dcf")), "': ", ...,
      ". Check that the repository's address is that of the folder which holds `backends`."
    )
  }
  if (!file.exists(path)) refuse("there is no such file")
  records <- or_null(read.dcf(path, fields = names(manifest_patterns)))
  if (is.null(records)) refuse("it is not a manifest")
  records[is.na(records)] <- ""
  # A later format may add other parts and kinds.
  is_valid <- function(field) {
    grepl(paste0("^(", manifest_patterns[[field]], ")$"), records[, field], useBytes = TRUE)
  }
  is_whole <- nzchar(records[, "Part"]) & nzchar(records[, "Kind"])
  records <- records[!is_whole | (is_valid("Part") & is_valid("Kind")), , drop = FALSE]
  for (field in names(manifest_patterns)) {
    if (!all(is_valid(field))) refuse("a record's `", field, "` is missing or not valid")
  }
  lapply(seq_len(nrow(records)), function(i) {
    record <- as.list(records[i, ])
    list(
      address = address_in(folder, record$File), part = record$Part, kind = record$Kind,
      version = record$Libtorch, package = if (nzchar(record$Package)) record$Package,
      bytes = as.numeric(record$Bytes), unpacked = as.numeric(record$Unpacked),
      sha256 = tolower(record$SHA256), is_constant = TRUE
    )
  })
}

files_of_part <- function(files, part) Filter(function(file) file$part == part, files)

repository_plan <- function(request) {
  files <- repository_files()
  lanterns <- files_of_part(files, "lantern")
  own_lanterns <- function(libtorch) {
    Filter(function(file) file$kind == libtorch$kind, matching_lanterns(lanterns, libtorch))
  }
  offers <- Filter(x = files_of_part(files, "libtorch"), function(file) {
    meets_request(request, file$kind, file$version) && length(own_lanterns(file)) > 0L
  })
  if (length(offers) == 0L) {
    if (!is.null(repository_address())) {
      message("The repository has no ", request_text(request), " for this version of torch.")
    }
    return(NULL)
  }
  kind <- backend_field(offers, "kind")
  version <- backend_field(offers, "version")
  is_usual <- paste(kind, version) %in% paste(official_builds$kind, official_builds$version)
  best <- offers[[order(match(kind, request$kinds), !is_usual, -version_rank(version))[[1L]]]]
  list(
    origin = paste0("the repository '", shown_address(repository_address()), "'"),
    kind = best$kind, version = best$version, archive = best, bytes = best$unpacked,
    lanterns = own_lanterns(best), may_compile = FALSE
  )
}

# For a libtorch from elsewhere, which can do without them.
repository_lanterns <- function() {
  tryCatch(files_of_part(repository_files(), "lantern"), torch_install_error = function(error) {
    message("The repository cannot supply lantern. ", conditionMessage(error))
    list()
  })
}

# lantern calls no CUDA library itself, so one CUDA kind's may serve another of the same version.
suits_libtorch <- function(lantern, libtorch) {
  if (is.null(lantern$version) || is.null(libtorch$version)) return(TRUE)
  lantern$version == libtorch$version && is_cuda_kind(lantern$kind) == is_cuda_kind(libtorch$kind)
}

matching_lanterns <- function(lanterns, libtorch) {
  lanterns <- Filter(function(lantern) suits_libtorch(lantern, libtorch), lanterns)
  lanterns[order(!vapply(lanterns, function(lantern) identical(lantern$kind, libtorch$kind), NA))]
}
