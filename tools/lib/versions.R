# Usage: versions.R WANTED PYTORCH
# Prints the versions of libtorch and R and the sum of the package's binary. Fails unless libtorch
# and the reference PyTorch are both the wanted release.

arguments <- commandArgs(trailingOnly = TRUE)
libtorch <- .Call(getFromNamespace("ffi_backend_version", "torch"))
if (!all(startsWith(c(libtorch, arguments[[2L]]), paste0(arguments[[1L]], ".")))) {
  stop(
    "Wanted ", arguments[[1L]], ", but libtorch is ", libtorch, " and PyTorch ", arguments[[2L]],
    call. = FALSE
  )
}
binary <- tools::md5sum(getLoadedDLLs()[["torchr"]][["path"]])
cat(sprintf("libtorch %s, R %s, binary %s", libtorch, getRversion(), substr(binary, 1L, 8L)))
