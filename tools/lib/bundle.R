# Which of a libtorch's files a self-contained backend needs. Sourced by repository.R.

# Every Linux that runs R has these, and R has loaded its own zlib and C++ runtime before ours.
system_libraries <- paste0(
  "^(ld-linux.*|lib(c|m|z|dl|rt|pthread|util|gcc_s|stdc\\+\\+|cuda|nvidia-ml))\\.so\\.[0-9]+$"
)

# Opened by name on first use, so that no header lists them: MKL's kernels for each processor,
# cuDNN's parts, the run-time compiler, and two of libtorch's own.
late_libraries <- paste0(
  "^lib(mkl_(vml_)?(def|cmpt|mc3?|avx[0-9]*)|cudnn_.*|nvrtc.*|nvJitLink.*|cublasLt.*|",
  "caffe2_nvrtc|torch_cuda_linalg)\\.so"
)

elf_links <- function(file) {
  lines <- system2("readelf", c("--dynamic", "--wide", shQuote(file)), TRUE, env = "LC_ALL=C")
  tagged <- function(tag) sub(".*\\[(.*)\\]$", "\\1", grep(tag, lines, value = TRUE))
  run_path <- unlist(strsplit(tagged("\\((RPATH|RUNPATH)\\)"), ":", fixed = TRUE))
  relative <- sub("^\\$\\{?ORIGIN\\}?", "", grep("^\\$\\{?ORIGIN", run_path, value = TRUE))
  folders <- file.path(dirname(file), relative)
  list(
    needed = tagged("\\(NEEDED\\)"), soname = tagged("\\(SONAME\\)"),
    folders = normalizePath(folders[dir.exists(folders)])
  )
}

# Paths, each named by what the others ask for: an archive keeps no links.
linux_libraries <- function(lantern, libtorch) {
  folders <- normalizePath(file.path(libtorch, "lib"))
  found <- character()
  add_needs_of <- function(file) {
    links <- elf_links(file)
    if (file != lantern) folders <<- union(folders, links$folders)
    for (name in grep(system_libraries, links$needed, value = TRUE, invert = TRUE)) {
      path <- Find(file.exists, file.path(folders, name))
      if (is.null(path)) {
        stop("'", file, "' needs ", name, ", which is not in '", libtorch, "'.", call. = FALSE)
      }
      add(name, path)
    }
  }
  add <- function(name, path) {
    if (name %in% names(found)) return()
    found[[name]] <<- normalizePath(path)
    add_needs_of(found[[name]])
  }
  add_needs_of(lantern)
  late <- list.files(folders, late_libraries, full.names = TRUE)
  for (path in late[!grepl(".alt.", basename(late), fixed = TRUE)]) {
    soname <- elf_links(path)$soname
    add(if (length(soname) == 1L) soname else basename(path), path)
  }
  found
}

# The official builds keep all that they need, and little else, in one folder.
windows_libraries <- function(libtorch) {
  paths <- list.files(file.path(libtorch, "lib"), "\\.dll$", full.names = TRUE)
  if (!"torch_cpu.dll" %in% basename(paths)) {
    stop("'", libtorch, "' has no lib/torch_cpu.dll. Use an official zip or wheel.", call. = FALSE)
  }
  paths <- paths[!grepl("python|test|\\.alt\\.", basename(paths))]
  stats::setNames(paths, basename(paths))
}

# The first line of otool's list is the file, and the second is its own name.
dylib_links <- function(file) {
  lines <- system2("otool", c("-L", shQuote(file)), TRUE)
  sub("^\\s*(.*) \\(compatibility .*", "\\1", lines[-(1:2)])
}

macos_libraries <- function(lantern, libtorch) {
  found <- character()
  add_needs_of <- function(file) {
    for (link in grep("^/(usr/lib|System)/", dylib_links(file), value = TRUE, invert = TRUE)) {
      name <- sub("^@(rpath|loader_path)/", "", link)
      path <- file.path(libtorch, "lib", name)
      # Any other link, such as one into Homebrew, would not find the bundle's copy.
      if (name != basename(name) || !file.exists(path)) {
        stop("'", file, "' needs ", link, ", which is not in '", libtorch, "'.", call. = FALSE)
      }
      if (name %in% names(found)) next
      found[[name]] <<- normalizePath(path)
      add_needs_of(path)
    }
  }
  add_needs_of(lantern)
  found
}

# Nothing links these, so a bundle without one would load, and then fail on the user's GPU.
late_cuda_parts <- c(
  paste0("cudnn_", c("adv", "cnn", "graph", "heuristic", "ops")),
  paste0("cudnn_engines_", c("precompiled", "runtime_compiled")),
  "cublasLt", "nvrtc", "nvrtc-builtins"
)

check_cuda_parts <- function(libraries, libtorch) {
  # "libcudnn_ops.so.9" and "cudnn_ops64_9.dll" both give "cudnn_ops".
  parts <- sub("^lib", "", sub("(64_|-[0-9a-f]{8}|\\.).*", "", names(libraries)))
  lacking <- if ("torch_cuda" %in% parts) setdiff(late_cuda_parts, parts)
  if (length(lacking) > 0L) {
    stop(
      "'", libtorch, "' lacks ", toString(lacking), ", which a GPU needs. Use an official wheel.",
      call. = FALSE
    )
  }
}

# Paths, each named by its place in the backend's licenses/.
files_under <- function(folder, place, pattern = NULL) {
  files <- list.files(folder, pattern, recursive = TRUE, ignore.case = TRUE)
  stats::setNames(file.path(folder, files), file.path(place, files))
}

licence_names <- "^(licen[cs]e|notice|copying|eula)"

# conda keeps a package's licence in its cache. GCC's libraries put theirs in the environment.
conda_licences <- function(libtorch, libraries) {
  records <- list.files(file.path(libtorch, "conda-meta"), "\\.json$", full.names = TRUE)
  unlist(lapply(records, function(file) {
    record <- jsonlite::read_json(file, simplifyVector = TRUE)
    if (!any(normalizePath(file.path(libtorch, record$files), mustWork = FALSE) %in% libraries)) {
      return(NULL)
    }
    shared <- grep("^share/licenses/", record$files, value = TRUE)
    texts <- c(
      files_under(file.path(record$extracted_package_dir, "info", "licenses"), record$name),
      stats::setNames(file.path(libtorch, shared), file.path(record$name, basename(shared)))
    )
    if (length(texts) == 0L) {
      stop(
        "The licence of the conda package '", record$name, "' is not in '",
        record$extracted_package_dir, "'. Create the environment again to bring it back.",
        call. = FALSE
      )
    }
    texts
  }))
}

# PyTorch's own file covers what is linked into it.
wheel_licences <- function(libtorch) {
  if (!file.exists(file.path(libtorch, "version.py"))) return(NULL)
  records <- list.files(dirname(libtorch), "^(torch-|nvidia_).*\\.dist-info$", full.names = TRUE)
  unlist(lapply(records, function(record) {
    files_under(record, sub("-.*", "", basename(record)), licence_names)
  }))
}

libtorch_licences <- function(libtorch, libraries, extra = "") {
  texts <- c(conda_licences(libtorch, libraries), wheel_licences(libtorch))
  if (nzchar(extra)) texts <- c(texts, files_under(extra, "other"))
  if (length(texts) == 0L) {
    stop(
      "'", libtorch, "' has no licences, and may not be passed on without them. Put PyTorch's, ",
      "and NVIDIA's for a CUDA build, in a folder and name it with --licences.",
      call. = FALSE
    )
  }
  texts
}
