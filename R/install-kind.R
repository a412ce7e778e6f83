# Which backend to install. A request has the `kinds` that will do, the best first; the `version` of
# libtorch, or NULL for any; whether the user named the kind (`is_exact`); and the `reason` if not.

oldest_libtorch <- "2.6.0"

# PyTorch's builds, the most preferred first. `version` is the one to take, of those from `since` to
# just `before`. `driver` is the CUDA that the driver must run; the GPUs' capabilities follow.
official_builds <- list2DF(list(
  kind    = c("cpu",   "cu124", "cu126", "cu128",  "cu129", "cu130",  "cu118"),
  version = c("2.6.0", "2.6.0", "2.6.0", "2.10.0", "2.8.0", "2.10.0", "2.6.0"),
  since   = c("2.6",   "2.6",   "2.6",   "2.7",    "2.8",   "2.9",    "2.6"),
  before  = c("99.0",  "2.7",   "99.0",  "99.0",   "2.9",   "99.0",   "2.8"),
  driver  = c(NA,      12000L,  12000L,  12000L,   12000L,  13000L,   NA),
  oldest  = c(NA,      50L,     50L,     70L,      70L,     75L,      NA),
  newest  = c(NA,      99L,     99L,     129L,     129L,    129L,     NA)
))

is_given <- function(x) !is.null(x) && !(is.atomic(x) && length(x) == 1L && is.na(x))

backend_request <- function(kind, version, arg) {
  version <- as_libtorch_version(version)
  kind <- as_backend_kind(kind, arg)
  if (is.null(kind) && nzchar(Sys.getenv("CUDA"))) {
    kind <- as_backend_kind(Sys.getenv("CUDA"), "CUDA")
  }
  choice <- if (is.null(kind)) kinds_for_driver(describe_driver()) else list(kinds = kind)
  c(choice, list(version = version, is_exact = !is.null(kind)))
}

as_backend_kind <- function(x, arg) {
  if (!is_given(x)) return(NULL)
  text <- if (is.numeric(x) && length(x) == 1L) sprintf("%.1f", x) else check_string(x, arg)
  kind <- sub("^([0-9]{2})\\.([0-9])(\\.[0-9]+)?$", "cu\\1\\2", tolower(trimws(text)))
  if (!grepl("^(cpu|cu[0-9]{3})$", kind)) {
    wrong_value(x, arg, "\"cpu\" or a version of CUDA, such as \"cu124\" or \"12.4\"")
  }
  kind
}

as_libtorch_version <- function(version) {
  if (!is_given(version)) return(NULL)
  text <- if (is.numeric_version(version)) as.character(version) else version
  text <- sub("^([0-9]+\\.[0-9]+)$", "\\1.0", check_string(text, "version"))
  if (!is_usable_libtorch(text)) {
    wrong_value(version, "version", paste("a version of libtorch from", oldest_libtorch, "on"))
  }
  text
}

is_usable_libtorch <- function(version) {
  isTRUE(grepl("^[0-9]{1,4}(\\.[0-9]{1,4}){2}$", version)) &&
    numeric_version(version) >= oldest_libtorch
}

kinds_for_driver <- function(driver) {
  cpu <- function(...) list(kinds = "cpu", reason = paste0(...))
  if (nzchar(driver$problem)) return(cpu("no NVIDIA driver was found"))
  if (driver$lists_gpus && length(driver$gpus) == 0L) return(cpu("the NVIDIA driver shows no GPU"))
  runs <- cuda_version_text(driver$cuda_version)
  builds <- official_builds[which(official_builds$driver <= driver$cuda_version), ]
  if (nrow(builds) == 0L) {
    return(cpu(
      "the NVIDIA driver runs CUDA ", runs, " at most. To use the GPU, install release ",
      first_driver_releases[["12"]], " or later from ", driver_page, " and run this again"
    ))
  }
  gpus <- Filter(function(gpu) gpu$capability > 0L, driver$gpus)
  if (length(gpus) == 0L) {
    return(list(kinds = builds$kind, reason = paste("the NVIDIA driver runs CUDA", runs)))
  }
  capability <- vapply(gpus, `[[`, 0L, "capability")
  covers <- outer(builds$oldest, capability, `<=`) & outer(builds$newest, capability, `>=`)
  named <- function(which) {
    sprintf(
      "%s (compute capability %s)", gpu_names(gpus[which]),
      toString(capability_text(unique(capability[which])))
    )
  }
  if (!any(covers)) return(cpu("no CUDA build of libtorch has code for ", named(TRUE)))
  covered <- covers[which.max(rowSums(covers)), ]
  list(
    kinds = builds$kind[apply(covers[, covered, drop = FALSE], 1L, all)],
    reason = paste0(
      "the GPU is ", named(covered),
      if (!all(covered)) paste0(". That build cannot also use ", named(!covered))
    )
  )
}

# Whether a libtorch of this `kind` and `version` is what was asked for.
meets_request <- function(request, kind, version) {
  (is.null(request$kinds) || kind %in% request$kinds) &&
    (is.null(request$version) || identical(version, request$version))
}

request_text <- function(request) paste(c(request$kinds[1L], request$version), collapse = "-")

backend_platform <- function() {
  system <- switch(Sys.info()[["sysname"]], Darwin = "macos", tolower(Sys.info()[["sysname"]]))
  paste0(system, "-", R.version$arch)
}
