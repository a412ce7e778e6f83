#' Report on the installation
#'
#' @description
#' `torch_sitrep()` prints what torch runs on. That is the backend and its files, the library for
#' linear algebra, the threads, the NVIDIA driver, the GPUs and cuDNN. The report ends by saying
#' whether CUDA works, and if not, what to do.
#'
#' It also works when the backend is missing or broken. Include its output when you report a
#' problem.
#'
#' `install_torch_sitrep()` gives the same report, under an older name.
#'
#' @section The check before CUDA is used:
#' A faulty driver or cuDNN can end the process that calls it. So before CUDA is first used, torch
#' tests it in a second R process. That process tries a matrix product, a convolution, an LSTM, a
#' backward pass and a save, and compares the results with the CPU's.
#'
#' * If only cuDNN fails, you get a warning, and the GPU is used without cuDNN.
#' * If CUDA fails, [cuda_is_available()] is `FALSE`. Asking for the GPU is then an error that gives
#'   the reason.
#'
#' The outcome is kept under `tools::R_user_dir("torch", "cache")`. The check runs again when the
#' backend, the driver, the GPUs or the search path for libraries changes. Two environment variables
#' control it:
#'
#' * `TORCH_CUDA_CHECK=false` skips the check.
#' * `TORCH_CUDA_CHECK_TIMEOUT` is the number of seconds that each step may take. The default is
#'   120.
#'
#' @param recheck If `TRUE`, the check runs again, whatever outcome was kept. Use that after you
#'   have mended the cause of a failure: it can make CUDA available without a restart. A session
#'   that already uses CUDA goes on as before.
#' @param verbose If `FALSE`, nothing is printed.
#' @return The report, invisibly. It is a named list of sections, and each section is a named list
#'   of character vectors. It is meant for people to read, so its items may change between versions.
#' @examples
#' torch_sitrep()
#'
#' # One section, without the rest
#' report <- install_torch_sitrep(verbose = FALSE)
#' report$Verdict
#' @seealso `vignette("troubleshooting", package = "torch")`.
#' @concept installing
#' @export
torch_sitrep <- function(recheck = FALSE) print_report(gather_report(check_flag(recheck)))

#' @rdname torch_sitrep
#' @export
install_torch_sitrep <- function(verbose = TRUE) {
  check_flag(verbose)
  report <- gather_report(recheck = FALSE)
  if (verbose) print_report(report) else invisible(report)
}

gather_report <- function(recheck) {
  force(recheck)
  problem <- backend_problem()
  driver <- describe_driver()
  verdict <- if (is.null(problem)) explained(cuda_verdict(recheck))
  report <- list(
    Package = package_facts(),
    Backend = c(backend_places(), if (is.null(problem)) backend_facts()),
    NVIDIA = c(driver_facts(driver), if (is.null(problem)) cuda_facts(verdict)),
    Verdict = if (is.null(problem)) verdict_facts(verdict) else list(Backend = problem)
  )
  lapply(report, function(section) section[lengths(section) > 0L])
}

# NULL once the backend is open. A damaged library can kill the process that opens it, so a child
# goes first.
backend_problem <- function() {
  if (torch_is_installed() && is.null(loaded_backend$backend)) {
    trial <- run_trial(cudnn = NULL)
    if (trial$step != "done" && trial$ending != "failed") {
      return(c(paste("The backend cannot be used.", trial_account(trial)), backend_remedy))
    }
  }
  tryCatch(
    {
      .Call(ffi_backend_version)
      NULL
    },
    error = conditionMessage
  )
}

package_facts <- function() {
  list(
    torch = unname(getNamespaceVersion(package_env)),
    Folder = getNamespaceInfo(package_env, "path"),
    R = paste0(getRversion(), ", ", R.version$platform),
    System = utils::osVersion
  )
}

backend_places <- function() {
  variables <- effective_variables()
  shown <- grepl("^(TORCH_(HOME|CUDA)|CUDA_|PYTORCH_|LD_PRELOAD$|(OMP|MKL)_NUM)", names(variables))
  others <- installed_backends()
  others <- others[others$path != torch_install_path(), ]
  list(
    Folder = torch_install_path(),
    Others = sprintf("%s (%s)", others$path, others$kind),
    Variables = sprintf("%s=%s", names(variables), variables)[shown],
    `Search path` = library_search_path(variables)
  )
}

backend_facts <- function() {
  description <- strsplit(build_description(), "\n", fixed = TRUE)[[1L]]
  stated <- function(prefix) sub(prefix, "", grep(prefix, description, value = TRUE))
  libtorch <- loaded_matching("^(lib)?torch_(cpu|cuda)\\.")
  blas <- loaded_matching("^(lib)?(mkl_(rt|core)|(open)?blas)")
  # R's own BLAS is loaded too, and serves a libtorch that has loaded none.
  is_own <- dirname(blas) %in% dirname(libtorch)
  kind <- if (built_with_cuda()) "CUDA" else "the CPU"
  if (build_cuda_version() > 0L) kind <- paste(kind, cuda_version_text(build_cuda_version()))
  list(
    libtorch = c(paste(.Call(ffi_backend_version), "for", kind), libtorch),
    BLAS = c(
      stated("^BLAS_INFO="), grep("Math Kernel Library", description, value = TRUE),
      if (any(is_own)) blas[is_own] else if (!backends_mkl_is_available()) blas
    ),
    Instructions = stated("^CPU capability: "),
    Threads = paste(
      torch_get_num_threads(), "within an operator,",
      torch_get_num_interop_threads(), "between them"
    )
  )
}

driver_facts <- function(driver) {
  if (nzchar(driver$problem)) {
    return(list(Driver = paste0("none (", driver$problem, ")")))
  }
  gpus <- vapply(driver$gpus, function(gpu) {
    sprintf(
      "%s, compute capability %s, %.1f GiB", gpu$name, capability_text(gpu$capability),
      gpu$bytes / 2^30
    )
  }, "")
  list(
    Driver = c(
      trimws(paste(driver$release, "for CUDA up to", cuda_version_text(driver$cuda_version))),
      driver$path
    ),
    GPUs = if (length(gpus) > 0L) gpus else if (driver$lists_gpus) "none" else "not known"
  )
}

cuda_facts <- function(verdict) {
  if (!built_with_cuda()) {
    return(NULL)
  }
  built_for <- .Call(ffi_setting_get, "cudnn_version")
  is_off <- .Call(ffi_setting_get, "cudnn_enabled") == 0L
  list(
    `Code for` = if (length(build_architectures()) > 0L) toString(build_architectures()),
    cuDNN = paste0(
      if (built_for > 0L) paste("built for", cudnn_version_text(built_for)) else "not built in",
      if (is_off) ", switched off in this session"
    ),
    `cuDNN here` = loaded_matching("^(lib)?cudnn"),
    `cuDNN in check` = verdict$cudnn,
    `Not loaded` = skipped_libraries()
  )
}

verdict_facts <- function(verdict) {
  state <- switch(verdict$cause,
    passed = "works",
    unchecked = "is available, but was not checked",
    cudnn_failed = "works without cuDNN",
    "is not available"
  )
  # The session keeps what it was admitted with.
  is_outdated <- !is.null(cuda_gate$count) &&
    (!allows_cuda(verdict) || cudnn_failed_check() != (verdict$cause == "cudnn_failed"))
  list(
    CUDA = state,
    Why = verdict$reason,
    Checked = if (verdict$from_cache) {
      c(
        format(.POSIXct(verdict$time), "%Y-%m-%d %H:%M; `torch_sitrep(recheck = TRUE)` repeats it"),
        verdict_folder()
      )
    },
    Next = c(
      if (nzchar(verdict$remedy)) verdict$remedy,
      if (is_outdated) "This session began with another verdict. Restart R to follow this one."
    ) %||% "Nothing to mend. Use `device = \"cuda\"`."
  )
}

# Nothing is wrapped, so that paths and commands can be copied.
print_report <- function(report) {
  for (title in names(report)) {
    cat(title, "\n", sep = "")
    for (label in names(report[[title]])) {
      lines <- unlist(strsplit(report[[title]][[label]], "\n", fixed = TRUE))
      cat(sprintf("  %-16s%s\n", c(label, character(length(lines) - 1L)), lines), sep = "")
    }
  }
  invisible(report)
}
