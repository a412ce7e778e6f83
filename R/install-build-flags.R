#' Flags for building a library of operators
#'
#' `torch_build_flags()` gives the arguments that a C++ compiler needs to build a library for
#' [torch_load_library()]. They name the headers and the libraries of the backend's libtorch. They
#' also choose the same C++ standard and the same binary interface (ABI) as that libtorch.
#'
#' The flags are for GCC or Clang. On Windows they are for Visual Studio's `cl`, because Rtools
#' cannot link to libtorch.
#'
#' @details
#' A ready-built backend has no headers, and the call is then an error of class
#' `torch_library_error`. `install_torch_backend(source = "official")` installs a backend that has
#' them. You need the headers only to build a library, and not to load one.
#'
#' C or C++ code that only uses tensors, and defines no operator, needs neither libtorch nor these
#' flags. Put torch in your package's `LinkingTo` and `Imports`, and include `torchr.h` or
#' `torchr_rcpp.h`. Those files describe their functions. They are in
#' `system.file("include", package = "torch")`.
#'
#' @return A list of two character vectors: `compile` has the flags for compiling, and `link` those
#'   for linking. Each string is one argument. Pass them through [base::shQuote()] for a shell.
#' @examplesIf torch_is_installed()
#' flags <- try(torch_build_flags())
#'
#' # The command that would build cube.so from cube.cpp, on Linux
#' if (is.list(flags)) {
#'   arguments <- c(flags$compile, "-O2", "-shared", "cube.cpp", flags$link, "-o", "cube.so")
#'   cat("c++", shQuote(arguments), fill = TRUE)
#' }
#' @seealso `vignette("extending", package = "torch")`.
#' @concept extending
#' @export
torch_build_flags <- function() {
  backend <- chosen_backend() %||% backend_error(no_backend_message())
  prefix <- normalizePath(dirname(backend$libraries), "/", mustWork = FALSE)
  if (!has_libtorch_headers(prefix)) {
    runtime_error(
      "Nothing can be built against the backend '", backend$path, "', as it has no libtorch ",
      "headers. Install one that has, with `install_torch_backend(source = \"official\")`.",
      class = "torch_library_error"
    )
  }
  build_flags(prefix, Sys.info()[["sysname"]])
}

# lantern/cmake/libtorch.cmake and msvc.cmake give lantern the same, and say why.
build_flags <- function(prefix, system) {
  includes <- file.path(prefix, c("include", "include/torch/csrc/api/include"))
  folder <- file.path(prefix, "lib")
  config <- or_null(readLines(file.path(prefix, "share/cmake/Torch/TorchConfig.cmake")))
  standard <- c(first_groups("CXX_STANDARD ([0-9]+)", config), "17")[[1L]]
  has_cuda <- any(file.exists(file.path(folder, c("libtorch_cuda.so", "torch_cuda.lib"))))
  libraries <- c("torch_cpu", "c10", if (has_cuda) c("torch_cuda", "c10_cuda"))
  if (system == "Windows") {
    macros <- c("NDEBUG", "NOMINMAX", "WIN32_LEAN_AND_MEAN", "_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR")
    options <- c("/MD", "/EHsc", "/bigobj", "/utf-8", "/permissive-", "/Zc:__cplusplus")
    paths <- paste0("/I", includes)
    return(list(
      compile = c(paste0("/std:c++", standard), options, paste0("/D", macros), paths),
      link = c(paste0("/LIBPATH:", folder), paste0(libraries, ".lib"))
    ))
  }
  for_system <- if (system == "Darwin") {
    c("-Wno-unknown-warning-option", "-Wno-invalid-specialization")
  } else {
    paste0("-D_GLIBCXX_USE_CXX11_ABI=", as.integer(has_new_string_abi(folder)))
  }
  list(
    compile = c(
      paste0("-std=c++", standard), "-fPIC", "-DNDEBUG", for_system, paste0("-isystem", includes)
    ),
    link = c(paste0("-L", folder), paste0("-l", libraries))
  )
}

has_new_string_abi <- function(folder) {
  file <- file.path(folder, "libc10.so")
  length(grepRaw("_ZN3c10[A-Za-z0-9_]*__cxx11", readBin(file, "raw", file.size(file)))) > 0L
}
