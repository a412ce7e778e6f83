# Where libtorch comes from. Each source gives a plan, or NULL if it has nothing for the request:
#   origin        words for the user
#   kind, version of libtorch, where they are known beforehand
#   archive       a file to unpack, or `prefix`, a folder to use in place, or `conda`, a command
#   bytes         the disk space that it takes, at least
#   lanterns      prebuilt ones to try; by default the repository's
#   may_compile   FALSE if only those will do
#   is_optional   TRUE if it was merely found here, so that the next source follows a failure

libtorch_sources <- function() {
  list(
    repository = repository_plan, pytorch = pytorch_plan, `conda-forge` = conda_plan,
    official = official_plan
  )
}

no_source_error <- function(request, source = NULL) {
  needs <- c(
    repository = paste(
      "`options(torch.repository = )` or `TORCH_REPOSITORY` must name a repository that has it,",
      "built for this version of the package"
    ),
    pytorch = paste(
      "PyTorch", oldest_libtorch, "or later, of that kind, must be in `RETICULATE_PYTHON`, the",
      "active environment or the Python on `PATH`"
    ),
    `conda-forge` = paste(
      "micromamba, mamba or conda must be on `PATH`, and the kind one of",
      toString(names(conda_versions))
    ),
    official = paste(
      "there are builds for Linux and Windows on x86-64, and for macOS on the CPU:",
      toString(paste0(official_builds$kind, "-", official_builds$version)), "and later ones"
    )
  )
  if (!is.null(source)) needs <- needs[source]
  install_error(
    "no_source", "No source has the backend ", request_text(request), " for ", backend_platform(),
    ".", paste0("\n* ", names(needs), ": ", needs, ".", collapse = "")
  )
}

# ---- Files and folders that the user names ----

given_plan <- function(location, arg, request) {
  file <- given_file(location, arg)
  origin <- paste0("'", shown_address(file$address), "'")
  if (is_web_address(file$address) || !dir.exists(file$address)) {
    return(list(origin = origin, archive = file, request = request))
  }
  prefix <- libtorch_prefix(file$address) %||% install_error(
    "not_libtorch", "`", arg, "` names the folder ", origin, ", which has no libtorch: there is ",
    "no lib/", library_file("torch_cpu"), " in it. Name a zip, or the folder that holds `lib`."
  )
  list(origin = origin, prefix = prefix, request = request)
}

# A repository's manifest that was copied along with the file gives its sum.
given_file <- function(location, arg) {
  if (is_web_address(location)) return(list(address = location))
  path <- local_address(location)
  if (!file.exists(path)) {
    install_error("no_file", "`", arg, "` names '", path, "', which does not exist.")
  }
  path <- normalizePath(path, "/")
  folder <- dirname(path)
  listed <- or_null(read_repository_manifest(file.path(folder, "manifest.dcf"), folder))
  Find(function(file) file$address == path, listed) %||% list(address = path)
}

# ---- PyTorch from pip or conda ----

pytorch_plan <- function(request) {
  # One who asks for PyTorch's libtorch gets it, whatever would suit the machine.
  if (!is.null(request$source) && !request$is_exact) request$kinds <- NULL
  environments <- Sys.getenv(c("VIRTUAL_ENV", "CONDA_PREFIX"))
  places <- c(Sys.getenv("RETICULATE_PYTHON"), environments, Sys.which(c("python3", "python")))
  for (place in unique(places[file.exists(places)])) {
    prefix <- libtorch_prefix(if (dir.exists(place)) place else python_folders(place))
    found <- if (!is.null(prefix)) identify_libtorch(prefix)
    if (is_usable_libtorch(found$version) && meets_request(request, found$kind, found$version)) {
      origin <- paste0("the PyTorch in '", prefix, "'")
      return(c(found, list(origin = origin, prefix = prefix, is_optional = TRUE)))
    }
  }
  NULL
}

# The folder of its `torch`, which is not imported, and of its environment.
python_folders <- function(python) {
  code <- paste(
    "import importlib.util, sys; found = importlib.util.find_spec('torch')",
    "print(*(found and found.submodule_search_locations or []), sys.prefix, sep='\\n')",
    sep = "; "
  )
  program_output(python, c("-c", code))
}

# ---- conda-forge ----

conda_versions <- c(cpu = "2.6.0", cu126 = "2.6.0", cu129 = "2.10.0", cu130 = "2.10.0")

# With these, lantern is compiled with its NCCL backend.
nccl_header_packages <- c(
  "cuda-cudart-dev", "cuda-crt-dev_linux-64", "libcublas-dev", "libcusolver-dev", "libcusparse-dev"
)

conda_plan <- function(request) {
  client <- first_program(c("micromamba", "mamba", "conda"))
  kind <- intersect(request$kinds, names(conda_versions))[1L]
  if (is.null(client) || is.na(kind)) return(NULL)
  version <- request$version %||% conda_versions[[kind]]
  # Later builds need a newer libstdc++ than most systems' R has loaded.
  is_early <- numeric_version(version) < "2.8"
  if (!is_early && is.null(request$source)) return(NULL)
  cuda <- if (is_cuda_kind(kind)) sub("^cu(..)", "\\1.", kind)
  build <- if (is.null(cuda)) {
    if (R.version$arch == "x86_64") "cpu_mkl*" else "cpu*"
  } else {
    paste0(sub("^cu", "cuda", kind), "*")
  }
  has_nccl <- !is.null(cuda) && backend_platform() == "linux-x86_64"
  specs <- c(
    paste("libtorch", version, build, sep = "="), sprintf("cuda-version=%s", cuda),
    # The same goes for later releases of these.
    if (has_nccl && is_early) c("nccl=2.26", "cudnn=9.10"),
    if (has_nccl) nccl_header_packages
  )
  list(
    origin = paste("conda-forge, through", basename(client)), kind = kind, version = version,
    conda = list(client = client, specs = specs, cuda = cuda), bytes = least_bytes(kind),
    is_optional = TRUE
  )
}

create_conda_libtorch <- function(conda, prefix) {
  channel <- c("--override-channels", "-c", "conda-forge")
  run_install_step(
    "Creating the conda environment", conda$client,
    c("create", "--yes", "--prefix", prefix, channel, conda$specs),
    # Else a machine with no GPU, such as a cluster's login node, is refused a CUDA build.
    variables = c(CONDA_OVERRIDE_CUDA = conda$cuda)
  )
}

# ---- PyTorch's own download ----

official_plan <- function(request, platform = backend_platform()) {
  for (kind in request$kinds) {
    version <- official_version(kind, request$version)
    file <- if (!is.null(version)) official_file(kind, version, platform)
    if (is.null(file)) next
    mirror <- Sys.getenv("TORCH_MIRROR")
    if (!nzchar(mirror)) mirror <- "https://download.pytorch.org/libtorch"
    if (is_web_address(mirror)) file <- sub("+", "%2B", file, fixed = TRUE)
    address <- address_in(mirror, kind, file)
    return(list(
      origin = paste0("'", shown_address(address), "'"), kind = kind, version = version,
      archive = list(address = address, is_constant = TRUE), bytes = least_bytes(kind)
    ))
  }
  NULL
}

# A kind that is not in the table may be later than it, so the server is left to say.
official_version <- function(kind, version) {
  build <- official_builds[official_builds$kind == kind, ]
  if (nrow(build) == 0L) return(version)
  version <- version %||% build$version
  if (numeric_version(version) >= build$since && numeric_version(version) < build$before) version
}

official_file <- function(kind, version, platform) {
  ending <- paste0("shared-with-deps-", version, "+", kind, ".zip")
  # Before 2.8 the plain name had the old C++ ABI.
  abi <- if (numeric_version(version) < "2.8") "cxx11-abi-"
  switch(platform,
    "linux-x86_64" = paste0("libtorch-", abi, ending),
    "windows-x86_64" = paste0("libtorch-win-", ending),
    "macos-aarch64" = if (kind == "cpu") paste0("libtorch-macos-arm64-", version, ".zip")
  )
}

least_bytes <- function(kind) if (is_cuda_kind(kind)) 5e9 else 5e8
