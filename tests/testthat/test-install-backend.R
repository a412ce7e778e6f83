# These start R processes, which load the staged backends for real.

test_that("CPU and then CUDA: the first needs no restart, and the second is used after one", {
  site <- local_install_site(tries = TRUE)
  publish_both_parts(site, "cpu")
  publish_both_parts(site, "cu124")
  result <- in_new_process(function() {
    before <- tryCatch(torch_ones(1), torch_backend_error = function(error) "no backend")
    set.seed(1)
    seed <- .Random.seed
    install_torch()
    list(
      before = before, kept_seed = identical(seed, .Random.seed), sum = torch_ones(3)$sum()$item(),
      said = utils::capture.output(install_torch(type = "cu124"), type = "message"),
      path = torch_install_path(), after = torch_ones(4)$sum()$item()
    )
  })
  expect_identical(
    result[names(result) != "said"],
    list(
      before = "no backend", kept_seed = TRUE, sum = 3, path = file.path(site$home, "cpu-2.6.0"),
      after = 4
    )
  )
  expect_match(result$said, "Restart R to use the backend .*cu124-2.6.0", all = FALSE)
  expect_identical(list.files(site$home), c("cpu-2.6.0", "cu124-2.6.0"))
  expect_identical(basename(torch_install_path()), "cu124-2.6.0")
})

test_that("a backend that does not load replaces nothing, and one that has broken is replaced", {
  site <- local_install_site(tries = TRUE)
  publish_both_parts(site)
  path <- quietly(install_torch())[[1L]]
  clear_repository(site)
  publish_part(site, "libtorch")
  publish_part(site, "lantern", entries = c(`lib/liblantern.so` = stand_in_libtorch()$libtorch))
  expect_install_error(site, install_torch(reinstall = TRUE), "unusable", "no lantern_get_api")

  clear_repository(site)
  publish_both_parts(site)
  writeLines("damaged", lantern_path(path))
  quietly(install_torch())
  expect_identical(file.size(lantern_path(path)), file.size(stand_in_libtorch()$lantern))
})

start_installer <- function(log, env = parent.frame()) {
  process <- callr::r_bg(function() torch::install_torch(), stdout = log, stderr = "2>&1")
  withr::defer(process$kill(), envir = env)
  process
}

test_that("of two installations at once, one waits and then finds the work done", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  site$server$faults(paste(basename(zip), "hold 1000"))
  logs <- file.path(site$files, c("first", "second"))
  said <- function(i) paste(or_null(readLines(logs[[i]])), collapse = "\n")
  first <- start_installer(logs[[1L]])
  wait_until(function() length(site$server$requests("zip$")) > 0L || !first$is_alive(), "a request")
  second <- start_installer(logs[[2L]])
  wait_until(function() grepl("Waiting for another", said(2L)) || !second$is_alive(), "the lock")
  gc()
  expect_false(torch_is_installed())
  site$server$release()
  wait_until(function() !first$is_alive() && !second$is_alive(), "both to end")
  expect_identical(c(first$get_result(), second$get_result()), rep(torch_install_path(), 2L))
  expect_match(said(2L), "Waiting for another.*already installed")
  expect_length(site$server$requests("/lantern-"), 1L)
})

test_that("an installer that is killed leaves no lock, and its download is resumed", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  site$server$faults(paste(basename(zip), "hold 200000"))
  process <- start_installer(file.path(site$files, "log"))
  kept <- function() sum(file.size(Sys.glob(file.path(site$home, ".install/downloads/*.part"))))
  wait_until(function() kept() > 0 || !process$is_alive(), "the first bytes")
  process$kill()
  process$wait()
  offset <- kept()
  expect_false(torch_is_installed())
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  expect_identical(unname(site$server$requests("/libtorch-")), c(0, offset))
  expect_identical(list.files(file.path(site$home, ".install")), "lock")
})

test_that("a failure between the two renames puts the previous backend back", {
  site <- local_install_site()
  publish_both_parts(site)
  quietly(install_torch())
  move <- move_installed
  local_swap("move_installed", function(from, to) {
    move(if (basename(from) == "backend") "absent" else from, to)
  })
  expect_install_error(site, install_torch(reinstall = TRUE), "in_use", "Cannot move")
})

test_that("only a backend is ever replaced, and not by a libtorch inside it", {
  site <- local_install_site()
  publish_both_parts(site)
  mine <- make_tree(file.path(site$home, "cpu-2.6.0"), c(thesis.txt = "years of work"))
  expect_install_error(site, install_torch(), "in_use", "it is not a backend")
  unlink(mine, recursive = TRUE)
  quietly(install_torch())
  expect_install_error(
    site, install_torch_from_file("2.6.0", libtorch = mine, liblantern = mine),
    "in_use", "inside it"
  )
})

test_that("a backend is installed again only if asked, or if it is older than the package", {
  site <- local_install_site()
  publish_both_parts(site)
  manifest <- file.path(quietly(install_torch())[[1L]], "backend.dcf")
  requests <- site$server$requests()
  expect_match(said_by(install_torch()), "already installed")
  expect_identical(site$server$requests(), requests)
  writeLines(sub("^Package: .*", "Package: 0.9.0", readLines(manifest)), manifest)
  quietly(install_torch())
  expect_identical(read_manifest(manifest)$Package, getNamespaceVersion("torch")[[1L]])
})

test_that("without TORCH_HOME, a backend goes to the user's data folder and is the one in use", {
  site <- local_install_site()
  withr::local_envvar(TORCH_HOME = NA)
  publish_both_parts(site)
  path <- quietly(install_torch(reinstall = TRUE))[[1L]]
  expect_identical(path, file.path(tools::R_user_dir("torch"), "cpu-2.6.0"))
  expect_identical(torch_install_path(), path)
})

test_that("TORCH_INSTALL=1 installs when the package loads, and a failure is only a warning", {
  site <- local_install_site()
  withr::local_envvar(TORCH_INSTALL = "1")
  expect_warning(quietly(install_on_load()), "`TORCH_INSTALL` is set.*404")
  publish_both_parts(site)
  expect_true(callr::r(function() torch::torch_is_installed()))
})

test_that("nothing is downloaded without consent", {
  site <- local_install_site()
  publish_both_parts(site)
  questions <- 0L
  first_use <- function(answer, variable = NA, interactive = TRUE) {
    withr::local_envvar(TORCH_INSTALL = variable)
    withr::local_options(rlang_interactive = interactive, askYesNo = function(...) {
      questions <<- questions + 1L
      answer
    })
    install_on_load()
    quietly(install_on_first_use())
  }
  local_swap("install_consent", new.env())
  first_use(TRUE, interactive = FALSE)
  first_use(TRUE, variable = "0")
  expect_identical(questions, 0L)
  first_use(FALSE)
  first_use(TRUE)
  expect_identical(questions, 1L)
  expect_length(site$server$requests(), 0L)
  expect_false(dir.exists(site$home))

  sum <- in_new_process(function() {
    options(rlang_interactive = TRUE, askYesNo = function(...) TRUE)
    torch_ones(2)$sum()$item()
  })
  expect_identical(sum, 2)
})
