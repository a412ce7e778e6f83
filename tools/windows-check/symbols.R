# Usage: symbols.R LIBTORCH OBJECT...
# Checks the C++ symbols that lantern's Windows objects leave undefined. No DLL is at hand, so one
# counts as exported if libtorch's headers declare it dllimport and its Linux libraries export it.
# symbols.tsv lists those that fail one test and are exported all the same.

arguments <- commandArgs(trailingOnly = TRUE)
libraries <- Sys.glob(file.path(arguments[[1L]], "lib", paste0(
  "lib", c("c10", "c10_cuda", "torch_cpu", "torch_cuda"), ".so"
)))
objects <- arguments[-1L]
exceptions <- utils::read.delim("tools/windows-check/symbols.tsv")

output_of <- function(command, ..., input = NULL) {
  lines <- system2(command, shQuote(c(...)), stdout = TRUE, input = input)
  if (!is.null(attr(lines, "status"))) stop("'", command, "' failed.", call. = FALSE)
  lines
}

# GNU's nm takes many seconds over Windows objects.
symbols <- function(...) unique(output_of("llvm-nm", "--format=just-symbols", "--quiet", ...))

# int64_t is `long long` on Windows and `long` on Linux. The rest of a name must agree, which also
# finds the templates that Clang and GCC mangle differently.
as_on_linux <- function(names) chartr("xy", "lm", names)

runtime <- output_of("x86_64-w64-mingw32-g++-posix", "-print-file-name=libstdc++.a")
needed <- setdiff(symbols("--undefined-only", objects), symbols("--defined-only", objects, runtime))
# MSVC exports the vtable of every exported class, while GCC may leave it to each user.
needed <- grep("^(_Z|__imp__Z(?!TV))", needed, value = TRUE, perl = TRUE)
stopifnot(length(needed) > 0L)
mangled <- sub("^__imp_", "", needed)
names <- output_of("c++filt", "--no-params", input = mangled)

is_listed <- function(on_linux) {
  starts <- exceptions$name[exceptions$on_linux == on_linux]
  vapply(names, function(name) any(startsWith(name, starts)), NA)
}
exports <- symbols("--dynamic", "--defined-only", libraries)
is_exported <- as_on_linux(mangled) %in% as_on_linux(exports) | is_listed("no")
is_declared <- startsWith(needed, "__imp_") | is_listed("yes")

faults <- c(
  sprintf("libtorch does not export %s.", names)[!is_exported],
  sprintf("%s is not declared dllimport, so a DLL may lack it.", names)[is_exported & !is_declared]
)
if (length(faults) > 0L) {
  writeLines(faults)
  stop(
    "Avoid these, or list in tools/windows-check/symbols.tsv why Windows exports them.",
    call. = FALSE
  )
}
cat("The", length(objects), "files of lantern use", length(needed), "symbols of libtorch.\n")
