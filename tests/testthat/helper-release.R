# The scripts that make a release, and real Mach-O files for them, linked by LLVM.

load_bundle <- function() {
  bundle <- new.env()
  sys.source(source_path("tools", "lib", "bundle.R"), bundle)
  bundle
}

local_files <- function(..., env = parent.frame()) {
  folder <- normalizePath(withr::local_tempdir(.local_envir = env), "/")
  for (path in file.path(folder, c(...))) {
    dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
    file.create(path)
  }
  folder
}

macos_compiler <- c("clang", "--target=arm64-apple-macos11", "-fuse-ld=lld", "-nostdlib")

# Puts LLVM's tools on PATH under Apple's names, and a stand-in for sw_vers, which CMake asks.
local_macos_tools <- function(env = parent.frame()) {
  skip_unless_linux()
  tools <- Sys.which(c("llvm-config", "clang", "ld.lld"))
  skip_if_not(all(nzchar(tools)), "clang, lld or llvm is not installed")
  folder <- local_files(env = env)
  llvm <- trimws(run_or_stop("llvm-config", "--bindir"))
  file.symlink(
    file.path(llvm, c("llvm-otool", "llvm-install-name-tool")),
    file.path(folder, c("otool", "install_name_tool"))
  )
  writeLines(c("#!/bin/sh", "echo 15.0"), file.path(folder, "sw_vers"))
  Sys.chmod(file.path(folder, "sw_vers"), "755")
  withr::local_path(folder, .local_envir = env)
}

build_dylib <- function(path, needs = NULL, name = paste0("@rpath/", basename(path))) {
  dir.create(dirname(path), recursive = TRUE, showWarnings = FALSE)
  run_or_stop(
    macos_compiler[[1L]], macos_compiler[-1L], "-dynamiclib", "-install_name", name, "-o", path,
    needs, "-x", "c", "/dev/null"
  )
  path
}
