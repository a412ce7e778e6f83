#' @rdname install_torch
#' @export
install_torch <- function(reinstall = FALSE, ..., .inform_restart = TRUE) {
  check_flag(reinstall)
  check_flag(.inform_restart)
  options <- install_options(list(...), c("type", "version"))
  request <- backend_request(options[["type"]], options[["version"]], "type")
  install_backend(request, reuse = !reinstall, inform_restart = .inform_restart)
}

#' @rdname install_torch
#' @export
install_torch_backend <- function(kind = NULL, version = NULL, source = NULL) {
  if (!is.null(source)) check_string(source)
  install_backend(backend_request(kind, version, "kind"), source)
}

#' @rdname install_torch
#' @export
install_torch_from_file <- function(version = NA, type = NA, libtorch, liblantern, ...) {
  if (missing(libtorch)) {
    type_error("`libtorch` is missing. Name it: `install_torch_from_file(libtorch = \"x.zip\")`.")
  }
  options <- install_options(list(...), ".inform_restart")
  request <- list(kinds = as_backend_kind(type, "type"), version = as_libtorch_version(version))
  request$is_exact <- !is.null(request$kinds)
  lantern <- if (!missing(liblantern) && is_given(liblantern)) check_string(liblantern)
  plan <- given_plan(check_string(libtorch), "libtorch", request)
  plan$lanterns <- if (is.null(lantern)) list() else list(given_file(lantern, "liblantern"))
  plan$may_compile <- is.null(lantern)
  path <- with_install_lock(function() install_plan(plan))
  put_backend_in_use(path, inform_restart = !isFALSE(options[[".inform_restart"]]))
}

#' @rdname install_torch
#' @export
get_install_libs_url <- function(version = NA, type = NA) {
  request <- backend_request(type, version, "type")
  plan <- repository_plan(request) %||% official_plan(request) %||% no_source_error(request)
  lanterns <- matching_lanterns(plan$lanterns %||% repository_lanterns(), plan)
  list(
    libtorch = plan$archive$address,
    liblantern = if (length(lanterns) > 0L) lanterns[[1L]]$address else NA_character_
  )
}

# Scripts for earlier installers pass `timeout`, which there is no need to warn of.
install_options <- function(options, known) {
  ignored <- setdiff(rlang::names2(options), c(known, "timeout"))
  if (length(ignored) > 0L) {
    raise_warning(
      "These arguments are ignored: ",
      toString(ifelse(nzchar(ignored), paste0("`", ignored, "`"), "one with no name")),
      ". `?install_torch` describes the settings."
    )
  }
  options
}

# ---- Installing unasked ----

install_consent <- new.env(parent = emptyenv())

# TRUE, FALSE, or NA if the user has not said.
standing_consent <- function() {
  value <- tolower(Sys.getenv("TORCH_INSTALL"))
  if (value %in% c("1", "true")) TRUE else if (value %in% c("0", "false")) FALSE else NA
}

# The package must load whatever happens.
install_on_load <- function() {
  if (!isTRUE(standing_consent()) || torch_is_installed()) return()
  tryCatch(install_torch(), error = function(error) {
    raise_warning("`TORCH_INSTALL` is set, but installing failed. ", conditionMessage(error))
  })
}

# Called from C on first use.
load_backend <- function() {
  if (!torch_is_installed()) install_on_first_use()
  open_backend()
}

# The question is put once in a session.
install_on_first_use <- function() {
  agrees <- standing_consent()
  if (is.na(agrees) && rlang::is_interactive() && is.null(install_consent$was_asked)) {
    install_consent$was_asked <- TRUE
    agrees <- utils::askYesNo(default = FALSE, paste0(
      "torch needs a backend. Install one in '", install_home(), "'? The download is about ",
      "200 MB for the CPU, or 3 GB for an NVIDIA GPU."
    ))
  }
  if (isTRUE(agrees)) install_torch()
}
