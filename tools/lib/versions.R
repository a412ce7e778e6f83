# Usage: versions.R WANTED [PYTORCH]
# Prints the versions of libtorch and R and the sum of the package's binary. Fails unless libtorch
# and the reference PyTorch are both the wanted release.

arguments <- commandArgs(trailingOnly = TRUE)
libtorch <- .Call(getFromNamespace("ffi_backend_version", "torch"))
found <- c(libtorch, arguments[-1L])
if (!all(startsWith(found, paste0(arguments[[1L]], ".")))) {
  names <- c("libtorch", "PyTorch")[seq_along(found)]
  stop("Wanted ", arguments[[1L]], ", but found ", toString(paste(names, found)), call. = FALSE)
}
binary <- tools::md5sum(getLoadedDLLs()[["torchr"]][["path"]])
cat(sprintf("libtorch %s, R %s, binary %s", libtorch, getRversion(), substr(binary, 1L, 8L)))
