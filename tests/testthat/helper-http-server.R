# A web server on loopback for one test. files/http-server.py describes its faults.

test_python <- function() {
  python <- Sys.getenv("TORCH_TEST_PYTHON")
  skip_if_not(nzchar(python), "TORCH_TEST_PYTHON is not set")
  python
}

wait_until <- function(condition, what = "a condition") {
  deadline <- Sys.time() + 300
  while (!condition()) {
    if (Sys.time() > deadline) stop("Gave up waiting for ", what, ".")
    Sys.sleep(0.02)
  }
}

local_http_server <- function(folder, env = parent.frame()) {
  proxies <- c("http_proxy", "https_proxy", "all_proxy")
  withr::local_envvar(
    c(stats::setNames(rep(NA, 6L), c(proxies, toupper(proxies))), no_proxy = "*", NO_PROXY = "*"),
    .local_envir = env
  )
  control <- withr::local_tempdir(.local_envir = env)
  at <- function(name) file.path(control, name)
  # With `cleanup`, the garbage collector could kill it.
  process <- processx::process$new(
    test_python(), c("-I", "-S", test_path("files", "http-server.py"), folder, control),
    stdout = at("output"), stderr = "2>&1", cleanup = FALSE
  )
  withr::defer(process$kill(), envir = env)
  wait_until(function() file.exists(at("port")) || !process$is_alive(), "the server")
  if (!file.exists(at("port"))) stop("The server did not start:\n", readLines(at("output")))
  list(
    url = paste0("http://127.0.0.1:", readLines(at("port"))),
    faults = function(...) writeLines(as.character(c(...)), at("faults")),
    release = function() file.create(at("release")),
    # The offset that each request began at, named by its path.
    requests = function(pattern = "") {
      lines <- if (file.exists(at("requests"))) readLines(at("requests"), warn = FALSE)
      starts <- stats::setNames(as.numeric(sub(".*\t", "", lines)), sub("\t.*", "", lines))
      starts[grepl(pattern, names(starts))]
    }
  )
}
