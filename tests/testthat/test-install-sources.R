# A stand-in for CMake that notes its arguments, and installs the lantern under test.
add_build_tools <- function(site, build = "true") {
  add_program(site, "c++")
  add_program(
    site, "cmake", paste("echo \"$*\" >>", shQuote(file.path(site$files, "cmake-calls"))),
    "for last; do :; done", "case $1 in", paste("--build)", build, ";;"),
    paste(
      "--install) mkdir -p \"$last/any/lib\" && cp", shQuote(stand_in_libtorch()$lantern),
      "\"$last/any/lib\" ;;"
    ),
    "esac"
  )
}

cmake_calls <- function(site) or_null(readLines(file.path(site$files, "cmake-calls")))

publish_official <- function(site, kind = "cpu", version = "2.6.0") {
  local_swap("backend_platform", function() "linux-x86_64", parent.frame())
  file <- official_file(kind, version, "linux-x86_64")
  make_zip(file.path(site$served, "official", kind, file), official_entries(kind, version))
}

pip_entries <- function(kind = "cpu", version = "2.6.0") {
  cuda <- if (kind == "cpu") "None" else sub("cu(..)(.)", "'\\1.\\2'", kind)
  under("lib/python3.12/site-packages/torch", c(
    libtorch_entries(kind),
    `include/ATen/core/Tensor.h` = "", `__init__.py` = "raise SystemExit('imported')",
    version.py = sprintf("__version__ = '%s'\ncuda: Optional[str] = %s", version, cuda)
  ))
}

conda_entries <- function(build = "cpu_mkl") {
  c(
    libtorch_entries(if (build == "cpu_mkl") "cpu" else "cuda"), `include/ATen/core/Tensor.h` = "",
    stats::setNames("{}", paste0("conda-meta/libtorch-2.6.0-", build, "_h0_1.json"))
  )
}

libraries_of <- function(site, name) read_backend(file.path(site$home, name), "")$libraries

test_that("the repository gives the best kind and version that it has", {
  site <- local_install_site()
  withr::local_envvar(CUDA = NA)
  local_swap("describe_driver", function() stand_in_gpus(86))
  publish_both_parts(site, "cpu")
  publish_both_parts(site, "cu130", "2.10.0")
  publish_both_parts(site, "cu126", "2.8.0")
  publish_both_parts(site, "cu126", "2.6.0")
  publish_part(site, "libtorch", "cu124")
  publish_part(site, "lantern", "cu124", Package = "0.9.0")
  publish_part(site, "libtorch", "rocm6", Future = "field")
  expect_match(said_by(install_torch()), "kind for this machine is cu124: the GPU is Model 86")
  expect_identical(list.files(site$home), "cu126-2.6.0")
  expect_identical(installed_name(install_torch(version = "2.8")), "cu126-2.8.0")
  expect_install_error(
    site, install_torch_backend("cu124", source = "repository"), "no_source", "TORCH_REPOSITORY"
  )
})

test_that("a repository may be a folder, and the option outranks the variable", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  for (address in c(site$served, paste0("file://", site$served, "/"))) {
    withr::local_options(torch.repository = address)
    expect_identical(installed_name(install_torch(reinstall = TRUE)), "cpu-2.6.0")
  }
  expect_true(file.exists(zip))
  expect_length(site$server$requests(), 0L)
})

test_that("the addresses that are given can be fetched and installed offline", {
  site <- local_install_site()
  zip <- publish_both_parts(site, "cu124")
  addresses <- get_install_libs_url(type = "12.4")
  expect_length(site$server$requests("zip$"), 0L)
  files <- lapply(addresses, function(url) {
    curl::curl_download(url, file.path(site$files, basename(url)))
  })
  requests <- site$server$requests()
  from_files <- function(...) {
    libtorch <- paste0("file://", files$libtorch)
    install_torch_from_file(..., libtorch = libtorch, liblantern = files$liblantern)
  }
  expect_identical(installed_name(from_files()), "cu124-2.6.0")
  expect_identical(site$server$requests(), requests)
  expect_install_error(site, from_files(type = "cpu"), "not_libtorch", "cu124-2.6.0, but cpu was")

  file.copy(file.path(site$backends, "manifest.dcf"), site$files)
  cat("more", file = files$libtorch, append = TRUE)
  expect_install_error(site, from_files(), "checksum", "SHA-256")
  expect_true(file.exists(files$libtorch))

  withr::local_envvar(TORCH_REPOSITORY = NA)
  zip <- publish_official(site)
  addresses <- get_install_libs_url()
  expect_identical(curl::curl_fetch_memory(addresses$libtorch)$content, readBin(zip, "raw", 1e6))
  expect_identical(addresses$liblantern, NA_character_)
})

test_that("files that do not belong together, or are too old, are refused", {
  site <- local_install_site()
  zip <- function(name, ...) make_zip(file.path(site$files, name), c(...))
  lantern <- zip("lantern.zip", lantern_entries(), backend.dcf = "Kind: cpu\nLibtorch: 2.6.0\n")
  from <- function(entries, ...) {
    install_torch_from_file(..., libtorch = zip("a.zip", entries), liblantern = lantern)
  }
  expect_install_error(site, from(official_entries("cu124")), "unusable", "built for cpu-2.6.0")
  expect_install_error(site, from(official_entries("cpu", "2.8.0")), "unusable", "for cpu-2.6.0")
  expect_install_error(site, from(official_entries("cpu", "2.5.1")), "not_libtorch", "2.5.1. Get")
  expect_install_error(site, from(libtorch_entries()), "not_libtorch", "Give it as `version`")
  expect_identical(installed_name(from(libtorch_entries(), version = "2.6.0")), "cpu-2.6.0")
})

test_that("a folder is used where it is, with a lantern that is given or compiled", {
  site <- local_install_site()
  folder <- make_tree(file.path(site$files, "unpacked"), official_entries())
  expect_install_error(site, install_torch_from_file(libtorch = folder), "no_compiler", "CMake")
  lantern <- stand_in_libtorch()$lantern
  said <- said_by(install_torch_from_file(libtorch = folder, liblantern = lantern))
  expect_match(said, "libtorch stays in")
  expect_identical(libraries_of(site, "cpu-2.6.0"), file.path(folder, "libtorch", "lib"))

  add_build_tools(site)
  quietly(install_torch_from_file(libtorch = folder, liblantern = NA))
  expect_match(cmake_calls(site)[[1L]], paste0("-DLIBTORCH_PREFIX=", folder, "/libtorch$"))
  quietly(torch_remove_backend("cpu-2.6.0"))
  expect_true(file.exists(file.path(folder, "libtorch", "lib", "libtorch_cpu.so")))
  expect_length(site$server$requests(), 0L)
})

test_that("the official zip is not fetched without a compiler, nor twice after a failed build", {
  site <- local_install_site()
  withr::local_envvar(TORCH_REPOSITORY = NA)
  publish_official(site)
  expect_install_error(site, install_torch(), "no_compiler", "torch.repository")
  expect_length(site$server$requests(), 0L)
  add_build_tools(site, build = "echo 'error: out of luck'; exit 2")
  expect_install_error(site, install_torch(), "program", "Compiling lantern failed.*out of luck")
  add_build_tools(site)
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  expect_identical(libraries_of(site, "cpu-2.6.0"), file.path(site$home, "cpu-2.6.0", "lib"))
  expect_length(site$server$requests(), 1L)
  expect_install_error(site, install_torch(type = "12.1"), "no_source", "cu121.*official.*cu124")
})

test_that("TORCH_URL gives libtorch, and a prebuilt lantern is compiled only if it does not load", {
  site <- local_install_site()
  make_zip(file.path(site$served, "mine.zip"), official_entries())
  withr::local_envvar(TORCH_URL = paste0(site$server$url, "/mine.zip"))
  publish_both_parts(site)
  add_build_tools(site)
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  expect_null(cmake_calls(site))

  local_swap("load_trouble", function(folder) if (is.null(cmake_calls(site))) "undefined symbol")
  expect_match(said_by(install_torch(reinstall = TRUE)), "prebuilt lantern does not work")
  expect_length(cmake_calls(site), 3L)
  expect_length(site$server$requests("/libtorch-"), 0L)
})

test_that("PyTorch from pip is found through Python, if it is of the right kind", {
  site <- local_install_site()
  publish_part(site, "lantern", "cu124", "2.7.1")
  environment <- make_tree(file.path(site$files, "venv"), pip_entries("cu126", "2.7.1"))
  packages <- file.path(environment, "lib/python3.12/site-packages")
  add_program(
    site, "python3", paste0("export PYTHONPATH=", shQuote(packages)),
    paste("exec", shQuote(test_python()), "-S \"$@\"")
  )
  expect_identical(installed_name(install_torch(type = "cu126")), "cu126-2.7.1")
  expect_identical(libraries_of(site, "cu126-2.7.1"), file.path(packages, "torch", "lib"))
  expect_null(pytorch_plan(list(kinds = "cpu")))
  withr::local_envvar(CUDA = NA)
  local_swap("describe_driver", function() stand_in_gpus(problem = "none"))
  expect_identical(installed_name(install_torch_backend(source = "pytorch")), "cu126-2.7.1")

  unlink(file.path(site$bin, "python3"))
  old <- make_tree(file.path(site$files, "old"), pip_entries("cpu", "2.5.1"))
  withr::local_envvar(VIRTUAL_ENV = old)
  expect_null(pytorch_plan(list(kinds = "cpu")))
  withr::local_envvar(VIRTUAL_ENV = environment)
  expect_identical(pytorch_plan(list(kinds = "cu126"))$prefix, file.path(packages, "torch"))
})

test_that("the reference PyTorch from conda is recognised", {
  withr::local_envvar(RETICULATE_PYTHON = test_python())
  plan <- pytorch_plan(list())
  expect_true(has_libtorch_headers(plan$prefix))
  expect_true(is_within(plan$prefix, normalizePath(dirname(dirname(test_python())), "/")))
  expect_identical(plan$version, sub("[.]post.*|[+].*", "", pytorch("str(torch.__version__)")))
  expect_identical(plan$kind == "cpu", pytorch("torch.version.cuda is None"))
})

test_that("conda installs from conda-forge alone, and its failure leads to the next source", {
  site <- local_install_site()
  withr::local_envvar(TORCH_REPOSITORY = NA, CUDA = NA)
  local_swap("describe_driver", function() stand_in_gpus(86))
  add_build_tools(site)
  environment <- make_tree(file.path(site$files, "conda"), conda_entries("cuda126_generic"))
  call <- file.path(site$files, "conda-call")
  add_program(
    site, "mamba", paste("echo \"$CONDA_OVERRIDE_CUDA $*\" >", shQuote(call)),
    paste("cp -R", shQuote(environment), "\"$4\"")
  )
  expect_identical(installed_name(install_torch()), "cu126-2.6.0")
  expect_match(
    readLines(call), "^12.6 create .* --override-channels -c conda-forge libtorch=2.6.0=cuda126\\*"
  )
  expect_identical(libraries_of(site, "cu126-2.6.0"), file.path(site$home, "cu126-2.6.0", "lib"))

  add_program(site, "mamba", "echo nothing provides it", "exit 1")
  expect_install_error(
    site, install_torch_backend(source = "conda-forge"), "program", "nothing provides"
  )
  publish_official(site, "cu124")
  expect_match(said_by(install_torch(reinstall = TRUE)), "nothing provides it.*next source")
  expect_identical(basename(torch_install_path()), "cu124-2.6.0")
})

test_that("the installed sources of lantern configure, with the C++ ABI of the libtorch", {
  skip_unless_linux()
  skip_if(is.null(lantern_build_tool()), "there is no CMake or compiler")
  folder <- withr::local_tempdir()
  prefix <- make_tree(file.path(folder, "libtorch"), c(
    `lib/libtorch_cpu.so` = "", `include/ATen/core/Tensor.h` = "",
    `include/torch/csrc/api/include/torch/version.h` = paste0(
      "#define TORCH_VERSION_", c("MAJOR 2", "MINOR 6", "PATCH 0"),
      collapse = "\n"
    )
  ))
  expect_identical(identify_libtorch(prefix), list(kind = "cpu", version = "2.6.0"))
  build <- file.path(folder, "build")
  symbols <- c("0" = "_ZN3c105ErrorC1ESs", "1" = "_ZN3c105ErrorC1ENSt7__cxx1112basic_stringIcEE")
  for (abi in names(symbols)) {
    writeLines(symbols[[abi]], file.path(prefix, "lib", "libc10.so"))
    run_or_stop("cmake", "-S", lantern_source(), "-B", build, paste0("-DLIBTORCH_PREFIX=", prefix))
    commands <- jsonlite::read_json(file.path(build, "compile_commands.json"), TRUE)$command
    expect_match(commands, paste0("-D_GLIBCXX_USE_CXX11_ABI=", abi), fixed = TRUE)
  }
})
