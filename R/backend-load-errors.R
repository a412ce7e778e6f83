# The words for a backend that is absent or will not load.
# vignettes/troubleshooting.Rmd lists them.

backend_remedy <- "Run `install_torch(reinstall = TRUE)` in a new R session to replace it."

msvc_runtime_remedy <- paste0(
  "Install the latest Microsoft Visual C++ Redistributable for x64 ",
  "(https://aka.ms/vs/17/release/vc_redist.x64.exe) and restart R."
)

no_backend_message <- function() {
  paste0(
    "torch has no backend: there is none in ",
    paste0("'", searched_homes(), "'", collapse = " or "), ".\n",
    "Run `install_torch()` to install one. To use one that is elsewhere, set `TORCH_HOME` to its ",
    "folder.", other_backends_hint(NULL)
  )
}

load_failure_message <- function(backend, failure) {
  explained <- explain_load_failure(failure$cause, failure$library, failure$detail, backend)
  is_quoted <- nzchar(failure$detail) && !grepl(failure$detail, explained[["cause"]], fixed = TRUE)
  paste0(
    "torch cannot use the backend '", backend$path, "': ", explained[["cause"]], ".\n",
    if (is_quoted) paste0("The system's loader said: ", failure$detail, "\n"),
    explained[["remedy"]], other_backends_hint(backend$path)
  )
}

# A failure never falls back on another backend, which could take the GPU away unnoticed.
other_backends_hint <- function(failed) {
  others <- setdiff(backend_field(find_backends(), "path"), failed)
  if (length(others) == 0L) return("")
  paste0(
    "\nTo use another backend that is installed, restart R with `TORCH_HOME` set to ",
    paste0("'", others, "'", collapse = " or "), "."
  )
}

explain_load_failure <- function(cause, library, detail, backend) {
  quoted <- paste0("'", library, "'")
  because <- function(..., remedy) c(cause = paste0(...), remedy = remedy)
  switch(cause,
    missing = because(
      "it needs the library ", quoted, ", which was not found",
      remedy = missing_library_remedy(library, backend)
    ),
    damaged = because(
      quoted, " is damaged or is for another kind of machine (", detail, ")",
      remedy = "Unpack or install it again, and check that the disk is not full."
    ),
    mismatch = because(
      quoted, " does not match the libraries that it was loaded with",
      remedy = paste(
        "If another package has loaded its own copy of one, restart R and use torch first.",
        "Otherwise libtorch has changed since lantern was built.", backend_remedy
      )
    ),
    other_libtorch = because(
      "a different libtorch, ", quoted, ", is already loaded, and a process can hold only one",
      remedy = paste0(
        "Importing PyTorch through reticulate does this. Restart R, and run one of the two in a ",
        "process of its own, for example with `callr::r()`. Or let both share that copy: ",
        "`install_torch_backend(source = ", deparse(dirname(dirname(library))), ")`."
      )
    ),
    old_libstdcxx = because(
      "the C++ library that R has loaded, ", quoted, ", is too old for it",
      remedy = libstdcxx_remedy(backend)
    ),
    old_glibc = because(
      "this system's C library, ", quoted, ", is too old for it",
      remedy = paste(
        "Use a newer Linux, or compile a backend on this one: `install_torch_backend(source =",
        "\"conda-forge\")` or `\"official\"`."
      )
    ),
    no_msvc_runtime = because(
      "the Visual C++ runtime is not installed (", quoted, " was not found)",
      remedy = msvc_runtime_remedy
    ),
    old_msvc_runtime = because(
      "the Visual C++ runtime ", quoted, " is ", detail,
      remedy = paste(
        msvc_runtime_remedy, "If that file is in the folder of RStudio or another program,",
        "update that program, or run R outside it."
      )
    ),
    no_scratch = because(
      "it could not write a small file in ", quoted, " (", detail, ")",
      remedy = "Free some space there, or restart R with `TMPDIR` set to another folder."
    ),
    not_lantern = because(
      quoted, " has no lantern_get_api, so it was not built for this package ",
      "(the lantern of mlverse/torch is a different library)",
      remedy = backend_remedy
    ),
    abi_version = because("its ", detail, remedy = backend_remedy),
    because(
      "the system refused to load ", quoted,
      remedy = paste(
        "Check that you may read the file, that programs may run from its disk, that no antivirus",
        "program blocks it, and that there is free memory."
      )
    )
  )
}

missing_library_remedy <- function(library, backend) {
  if (grepl("^(libcuda\\.so|nvcuda\\.dll)", library)) {
    "It is part of the NVIDIA driver. Install the driver, or use a CPU backend."
  } else if (grepl("^(lib)?(torch|c10)", library)) {
    paste0(
      "libtorch should be in '", backend$libraries, "'. Put it back or, if it has moved, correct ",
      "the line `Libraries:` in '", file.path(backend$path, "backend.dcf"), "'."
    )
  } else {
    paste0(
      "Install libtorch again with all its dependencies, or copy that library into '",
      file.path(backend$path, "lib"), "'."
    )
  }
}

# conda's libtorch comes with a libstdc++ that suits it.
libstdcxx_remedy <- function(backend) {
  bundled <- file.path(c(file.path(backend$path, "lib"), backend$libraries), "libstdc++.so.6")
  bundled <- bundled[file.exists(bundled)]
  paste0(
    if (length(bundled) > 0L) {
      paste0("Start R with the backend's own copy: `LD_PRELOAD=", shQuote(bundled[[1L]]), " R`.")
    } else {
      "Install a newer libstdc++ and restart R."
    },
    " Or use conda-forge's R, which has a recent one, or a backend on an earlier libtorch."
  )
}
