# The steps of an installation: a source's plan becomes a staged backend, which is tried in another
# process and then put in place.

install_backend <- function(request, source = NULL, reuse = FALSE, inform_restart = TRUE) {
  force(request)
  existing <- function() if (reuse) working_backend(request)
  # Looked for first without the lock, as the folder may be an administrator's.
  path <- existing() %||% with_install_lock(function() {
    existing() %||% install_from_sources(request, source)
  })
  put_backend_in_use(path, inform_restart)
}

working_backend <- function(request) {
  # Any backend computes on the CPU, and a machine with no GPU may share its folder with some.
  if (!request$is_exact) {
    request$kinds <- if (request$kinds[[1L]] != "cpu") c(request$kinds, "cuda")
  }
  for (backend in find_backends(searched_homes())) {
    is_wanted <- meets_request(request, backend$kind, backend$libtorch) &&
      !is_outdated(read_manifest(file.path(backend$path, "backend.dcf"))$Package)
    if (!is_wanted) next
    is_loaded <- identical(backend$path, loaded_backend$backend$path)
    if (is_loaded || is.null(load_trouble(backend$path))) {
      message("A backend that works is already installed. `reinstall = TRUE` replaces it.")
      return(backend$path)
    }
  }
  NULL
}

# NULL if the backend in `folder` loads and computes in another process.
load_trouble <- function(folder) {
  trial <- run_trial(cudnn = NULL, home = folder)
  if (trial$step != "done") trial_account(trial)
}

install_from_sources <- function(request, source) {
  sources <- libtorch_sources()
  if (is.null(source) && nzchar(Sys.getenv("TORCH_URL"))) {
    return(install_plan(given_plan(Sys.getenv("TORCH_URL"), "TORCH_URL", request)))
  }
  if (!is.null(source) && !source %in% names(sources)) {
    if (!is_web_address(source) && !file.exists(local_address(source))) {
      wrong_value(source, "source", paste0(toString(quoted(names(sources))), ", or a libtorch"))
    }
    return(install_plan(given_plan(source, "source", request)))
  }
  if (!is.null(request$reason)) {
    message("The kind for this machine is ", request$kinds[[1L]], ": ", request$reason, ".")
  }
  request$source <- source
  failure <- NULL
  for (find_plan in sources[source %||% names(sources)]) {
    plan <- find_plan(request)
    if (is.null(plan)) next
    if (!is.null(failure)) message(conditionMessage(failure), "\nThe next source will be tried.")
    if (!isTRUE(plan$is_optional)) return(install_plan(plan))
    failure <- tryCatch(return(install_plan(plan)), torch_install_error = identity)
  }
  if (is.null(failure)) no_source_error(request, source) else stop(failure)
}

# Gives the new backend's folder. The lock must be held.
install_plan <- function(plan) {
  message("Installing libtorch from ", plan$origin)
  plan$lanterns <- plan$lanterns %||% repository_lanterns()
  check_plan(plan)
  scratch <- new_install_scratch()
  on.exit(delete_installed(scratch))
  stage <- file.path(scratch, "backend")
  libtorch <- describe_planned_libtorch(stage_libtorch(plan, stage, scratch), plan)
  target <- backend_target(libtorch)
  check_replaceable(target, plan$prefix)
  stage_lantern(plan, libtorch, stage, scratch)
  publish_backend(stage, target)
  delete_installed(install_work(c("downloads", "last-step.log")))
  if (!is.null(plan$prefix)) {
    message("libtorch stays in '", plan$prefix, "'. If that changes or goes, install again.")
  }
  target
}

backend_target <- function(libtorch) {
  file.path(install_home(), paste0(libtorch$kind, "-", libtorch$version))
}

# What can be known to fail before gigabytes are downloaded.
check_plan <- function(plan) {
  if (!is.null(plan$version)) check_replaceable(backend_target(plan), plan$prefix)
  has_lantern <- length(matching_lanterns(plan$lanterns, plan)) > 0L || isFALSE(plan$may_compile)
  if (!has_lantern && is.null(lantern_build_tool())) no_compiler_error()
  check_free_space((plan$bytes %||% 0) + bytes_to_download(plan$archive), install_work())
}

# Makes the folder `stage`, and gives libtorch's prefix.
stage_libtorch <- function(plan, stage, scratch) {
  if (!is.null(plan$prefix)) {
    make_install_folder(stage)
    return(plan$prefix)
  }
  if (is.null(plan$conda)) {
    move_installed(unpack_library(plan$archive, "torch_cpu", scratch), stage)
  } else {
    create_conda_libtorch(plan$conda, stage)
  }
  libtorch_prefix(stage) %||%
    install_error("not_libtorch", "No libtorch came from ", plan$origin, ". Try another `source`.")
}

# A prebuilt lantern may have another C++ ABI than this libtorch, which only loading it shows.
stage_lantern <- function(plan, libtorch, stage, scratch) {
  try_lantern <- function(folder, package) {
    # Else read_manifest() would swallow an error in making it.
    force(folder)
    built <- read_manifest(file.path(folder, "backend.dcf"))
    built_for <- list(kind = built$Kind %||% libtorch$kind, version = built$Libtorch)
    if (!suits_libtorch(built_for, libtorch)) {
      return(paste0("lantern was built for ", built_for$kind, "-", built_for$version, "."))
    }
    parts <- list.files(folder, full.names = TRUE)
    if (!isTRUE(or_null(all(file.copy(parts, stage, recursive = TRUE))))) disk_error(stage)
    write_backend_manifest(stage, libtorch, plan$origin, package)
    load_trouble(stage)
  }
  trouble <- if (isFALSE(plan$may_compile)) "lantern was built for another libtorch."
  for (lantern in matching_lanterns(plan$lanterns, libtorch)) {
    trouble <- try_lantern(lantern_folder(lantern, scratch), lantern$package)
    if (is.null(trouble)) return(invisible())
  }
  if (is.null(trouble) || (!isFALSE(plan$may_compile) && !is.null(lantern_build_tool()))) {
    if (!is.null(trouble)) message("The prebuilt lantern does not work with this libtorch.")
    trouble <- try_lantern(compile_lantern(libtorch, scratch), getNamespaceVersion(package_env))
    if (is.null(trouble)) return(invisible())
  }
  install_error(
    "unusable", "The backend ", basename(backend_target(libtorch)), " from ", plan$origin,
    " does not work here, and was not installed. ", trouble
  )
}

# `lantern` is a zip, the library itself, or a backend that has it.
lantern_folder <- function(lantern, scratch) {
  library <- if (dir.exists(lantern$address)) lantern_path(lantern$address) else lantern$address
  if (basename(library) != library_file("lantern")) {
    return(unpack_library(lantern, "lantern", scratch))
  }
  folder <- tempfile("lantern-", scratch)
  make_install_folder(file.path(folder, "lib"))
  library <- fetch_file(list(address = library), scratch)
  if (!isTRUE(or_null(file.copy(library, lantern_path(folder))))) disk_error(folder)
  # It says what that lantern was built for.
  or_null(file.copy(file.path(dirname(dirname(library)), "backend.dcf"), folder))
  folder
}

write_backend_manifest <- function(stage, libtorch, origin, package) {
  libraries <- libtorch_libraries(libtorch$prefix)
  inside <- normalizePath(stage, "/")
  if (is_within(libraries, inside)) libraries <- substring(libraries, nchar(inside) + 2L)
  fields <- c(
    Kind = libtorch$kind, Libtorch = libtorch$version, Libraries = libraries,
    Package = unname(package), Source = gsub("[[:cntrl:]]", " ", origin)
  )
  write_install_file(paste0(names(fields), ": ", fields), file.path(stage, "backend.dcf"))
}

# A choice is recorded only where the usual order would take another backend.
put_backend_in_use <- function(path, inform_restart) {
  is_first <- function() identical(next_backend()$path, path)
  if (!is_first()) save_backend_choice(NULL)
  if (!is_first()) save_backend_choice(path)
  tell_of_backend_in_use(path, inform_restart)
  invisible(path)
}
