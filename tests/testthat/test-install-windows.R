# configure.win and the installer, on Linux, among stand-ins for Rtools and Visual Studio.

skip_unless_linux()

components <- paste0("Microsoft.VisualStudio.Component.VC.", c("Tools.x86.x64", "CMake.Project"))

write_script <- function(path, ...) {
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  writeLines(c("#!/bin/sh", ...), path)
  Sys.chmod(path, "755")
}

# Rtools is first on PATH, as R puts it. Its CMake is the real one, which here too takes Unix
# Makefiles and MinGW's g++. vswhere names the drive `drive`, or else its folder, which R can read.
local_windows_machine <- function(installed = components, drive = NULL, env = parent.frame()) {
  skip_if(!all(nzchar(c(Sys.which("cmake"), mingw("g++")))), "CMake or MinGW is not installed")
  disk <- normalizePath(withr::local_tempdir(.local_envir = env))
  at <- function(...) file.path(disk, ...)
  write_script(
    at("rtools/cmake"),
    paste(
      "exec", Sys.which("cmake"), '"$@" -DCMAKE_SYSTEM_NAME=Windows',
      paste0("-DCMAKE_C_COMPILER=", mingw("gcc")), paste0("-DCMAKE_CXX_COMPILER=", mingw("g++"))
    )
  )
  write_script(
    at("rtools/cygpath"),
    sprintf("[ \"$*\" != '--folder 42' ] || exec echo '%s'", at("Program Files (x86)")),
    sprintf("printf '%%s\\n' \"$2\" | tr '\\134' / | sed 's|^C:|%s|'", disk)
  )
  studio <- "Program Files/Microsoft Visual Studio/2022/Community"
  shown <- if (is.null(drive)) at(studio) else chartr("/", "\\", file.path(drive, studio))
  if (length(installed) > 0L) {
    write_script(
      at("Program Files (x86)/Microsoft Visual Studio/Installer/vswhere.exe"),
      "for word; do",
      sprintf("  case $word in %s) ;; Microsoft.*) exit ;; esac", paste(installed, collapse = "|")),
      "done",
      sprintf("printf '%%s\\r\\n' '%s'", shown)
    )
  }
  if (components[[2L]] %in% installed) {
    cmake <- at(studio, "Common7/IDE/CommonExtensions/Microsoft/CMake/CMake/bin/cmake")
    write_script(
      cmake,
      sprintf('echo "$1$CC$CXX$CXXFLAGS$CMAKE_GENERATOR$MAKEFLAGS" >>%s', at("calls")),
      '[ "$1" != --install ] || mkdir -p "$6/cpu-2.6.0"'
    )
    # Rtools' shell finds a program without its extension.
    file.copy(cmake, paste0(cmake, ".exe"))
  }
  libtorch <- make_tree(at("libtorch"), c(
    `lib/torch_cpu.lib` = "", `lib/c10.lib` = "", `include/ATen/core/Tensor.h` = ""
  ))
  withr::local_envvar(
    PATH = paste(at("rtools"), Sys.getenv("PATH"), sep = ":"), TORCH_HOME = at("home"),
    `ProgramFiles(x86)` = at("Program Files (x86)"), CC = "gcc", CXX = "g++",
    CXXFLAGS = "-mfpmath=sse", CMAKE_GENERATOR = "Unix Makefiles", MAKEFLAGS = "-j2",
    .local_envir = env
  )
  list(disk = disk, libtorch = libtorch, calls = function() readLines(at("calls")))
}

run_configure <- function(machine, script = "configure.win") {
  package <- file.path(machine$disk, "package")
  dir.create(package)
  files <- source_path(c("configure", "configure.win", "CMakeLists.txt", "lantern"))
  file.copy(files, package, recursive = TRUE)
  processx::run(
    "sh", script,
    wd = package, env = c("current", TORCH_LIBTORCH = machine$libtorch),
    stderr_to_stdout = TRUE, error_on_status = FALSE
  )
}

# The three calls of CMake, with none of Rtools' settings.
clean_calls <- c("-S", "--build", "--install")

test_that("lantern refuses the compiler that Rtools' CMake picks", {
  result <- run_configure(local_windows_machine(), "configure")
  expect_match(result$stdout, "must\\s+be\\s+built\\s+with\\s+Visual\\s+Studio")
})

test_that("configure.win builds with Visual Studio's CMake, though Rtools' is first on PATH", {
  machine <- local_windows_machine(drive = "C:")
  expect_identical(run_configure(machine)$status, 0L)
  expect_identical(machine$calls(), clean_calls)
  expect_true(dir.exists(file.path(machine$disk, "package/inst/lantern/cpu-2.6.0")))
})

test_that("the installer builds with Visual Studio's CMake, though Rtools' is first on PATH", {
  machine <- local_windows_machine()
  local_swap("is_windows", function() TRUE)
  scratch <- new_install_scratch()
  backend <- suppressMessages(compile_lantern(list(prefix = machine$libtorch), scratch))
  expect_identical(backend, file.path(scratch, "compiled", "cpu-2.6.0"))
  expect_identical(machine$calls(), clean_calls)
})

test_that("without Visual Studio, its compiler or its CMake, both say what to install", {
  local_swap("is_windows", function() TRUE)
  expect_refusals <- function(installed) {
    machine <- local_windows_machine(installed)
    remedy <- "Visual Studio 2019.*C\\+\\+ CMake tools for Windows"
    result <- run_configure(machine)
    expect_identical(result$status, 1L)
    expect_match(result$stdout, remedy)
    expect_error(
      compile_lantern(list(prefix = machine$libtorch), new_install_scratch()), remedy,
      class = "torch_error"
    )
  }
  for (installed in c(list(NULL), components)) expect_refusals(installed)
})

test_that("backends go to the local profile, unless the user has named a folder for R's data", {
  disk <- normalizePath(withr::local_tempdir())
  local_swap("is_windows", function() TRUE)
  withr::local_envvar(
    LOCALAPPDATA = file.path(disk, "Local"), APPDATA = file.path(disk, "Roaming"),
    TORCH_HOME = NA, R_USER_DATA_DIR = NA, XDG_DATA_HOME = NA
  )
  expect_identical(install_home(), file.path(disk, "Local/R/data/R/torch"))
  for (name in c("R_USER_DATA_DIR", "XDG_DATA_HOME")) {
    withr::with_envvar(
      stats::setNames(disk, name),
      expect_identical(install_home(), file.path(disk, "R/torch"))
    )
  }
})
