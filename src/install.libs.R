# libtorch ships a torch.dll, so the package's library is installed under another name.
libs <- file.path(R_PACKAGE_DIR, paste0("libs", R_ARCH))
dir.create(libs, recursive = TRUE, showWarnings = FALSE)
stopifnot(file.copy(
  paste0("torch", SHLIB_EXT), file.path(libs, paste0("torchr", SHLIB_EXT)),
  overwrite = TRUE
))
