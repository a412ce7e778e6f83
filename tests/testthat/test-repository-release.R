# The steps of a release that come before the bundle, and the workflows that run them.

test_that("the system's pip gets PyTorch, and CMake then finds the headers for NCCL", {
  skip_unless_linux()
  withr::local_path("/usr/bin")
  skip_if(system2("python3", "-m pip --version", FALSE, FALSE) != 0L, "Python has no pip")
  site <- local_files()
  run_or_stop(test_python(), test_path("files", "wheel-index.py"), site)
  log <- withr::local_tempfile(lines = character())
  server <- processx::process$new(
    "python3", c("-u", "-m", "http.server", "--bind", "127.0.0.1", "--directory", site, "0"),
    stdout = log
  )
  withr::defer(server$kill())
  announced <- function() grep("/\\) ", readLines(log, warn = FALSE), value = TRUE)
  wait_until(function() length(announced()) > 0L, "the server")
  url <- sub(".*\\((http://.*)/\\).*", "\\1", announced())

  home <- local_files()
  writeLines(con = file.path(home, "find.cmake"), c(
    "find_file(target nv/target REQUIRED)", "find_file(config crt/host_config.h REQUIRED)",
    "file(READ ${target} first)", "file(READ ${config} second)", "message(\"${first} ${second}\")"
  ))
  withr::local_envvar(
    TORCH_DEV_HOME = home, TORCH_DEV_R = NA, TORCH_DEV_WHEELS_URL = url, no_proxy = "*",
    PIP_INDEX_URL = paste0(url, "/default"), PIP_EXTRA_INDEX_URL = NA, PIP_FIND_LINKS = NA,
    PIP_CONFIG_FILE = "/dev/null", PIP_DISABLE_PIP_VERSION_CHECK = "1"
  )
  output <- run_or_stop("bash", "-c", paste(
    "for part in common package wheels; do source \"$0/$part.sh\"; done;",
    "scratch=$dev_home; use_wheels cu124 2.6.0; cmake -P \"$dev_home/find.cmake\""
  ), source_path("tools", "lib"))

  expect_match(output, "12.4.127 12.4.127\n$")
  wanted <- c("torch/version.py", "nvidia/nccl/include/nccl.h")
  expect_true(all(file.exists(file.path(home, "wheels-cu124-2.6.0", wanted))))
})

test_that("a backend that lacks a part is not taken for a whole one", {
  skip_if(torch_distributed_is_available("nccl") || !torch_distributed_is_available("gloo"))
  has_parts <- function(...) {
    script <- source_path("tools", "lib", "installed.R")
    run_or_stop(file.path(R.home("bin"), "Rscript"), script, "has_parts", ...)
  }
  expect_error(has_parts("gloo", "nccl"), "lantern was built without nccl\\s")
})

test_that("no workflow for Windows lets Rtools' bash and cmake come first on PATH", {
  skip_if_not_installed("yaml")
  for (file in c("release.yaml", "windows.yaml")) {
    steps <- yaml::read_yaml(source_path(".github", "workflows", file))$jobs[[1L]]$steps
    setup <- Find(function(step) identical(step$uses, "r-lib/actions/setup-r@v2"), steps)
    expect_false(setup$with[["windows-path-include-rtools"]])
  }
})
