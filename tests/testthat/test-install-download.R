test_that("a cut connection is resumed from the last byte", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  faults <- c("cut 1000", "drop", "cut 50000", "status 503", "cut 7")
  site$server$faults(paste(basename(zip), faults))
  gc()
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  starts <- unname(site$server$requests("/libtorch-"))
  expect_identical(starts, c(0, 1000, 1000, 51000, 51000, 51007))
  expect_identical(
    unname(tools::md5sum(file.path(site$home, "cpu-2.6.0", "lib", "filler"))),
    unname(tools::md5sum(stand_in_libtorch()$filler))
  )
  expect_identical(list.files(file.path(site$home, ".install")), "lock")
})

test_that("a download that keeps failing is an error, and the next call goes on from there", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  site$server$faults(paste(basename(zip), c("cut 2000", rep("drop", 20))))
  expect_install_error(site, install_torch(), "download", "goes on where it stopped")
  site$server$faults()
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  expect_identical(unique(unname(site$server$requests("/libtorch-"))), c(0, 2000))
})

test_that("a server that cannot resume is asked for the whole file, but not for ever", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  site$server$faults(paste(basename(zip), rep(c("cut 1000", "whole"), 20)))
  expect_install_error(site, install_torch(), "download", "Check the network")
  site$server$faults(paste(basename(zip), "whole"))
  expect_identical(installed_name(install_torch()), "cpu-2.6.0")
  expect_identical(unname(utils::tail(site$server$requests("/libtorch-"), 2L)), c(1000, 0))
})

test_that("a part that is longer than the server's file is begun again", {
  site <- local_install_site()
  writeLines("new", file.path(site$served, "file"))
  part <- file.path(site$files, "part")
  writeLines("of an older file", part)
  download_to(paste0(site$server$url, "/file"), part)
  expect_identical(readLines(part), "new")
})

test_that("redirects are followed, and a password is not shown", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  file.rename(zip, file.path(site$served, "moved.zip"))
  site$server$faults(paste(basename(zip), "redirect /moved.zip"))
  withr::local_options(torch.repository = sub("//", "//user:secret@", site$server$url))
  said <- said_by(install_torch())
  expect_match(said, paste0("Downloading ", site$server$url, "/backends"), fixed = TRUE)
  expect_no_match(c(said, readLines(file.path(site$home, "cpu-2.6.0", "backend.dcf"))), "secret")
})

test_that("a 404 is an error at once, and no other source is tried", {
  site <- local_install_site()
  expect_install_error(site, install_torch(), "download", "manifest.dcf.*404")
  unlink(publish_both_parts(site))
  expect_install_error(site, install_torch(), "download", "libtorch-cpu-2.6.0.*404")
  expect_length(site$server$requests("zip$"), 1L)
})

test_that("a wrong sum or size is an error, and what was downloaded is not kept", {
  site <- local_install_site()
  publish_both_parts(site)
  quietly(install_torch())
  again <- function(...) {
    clear_repository(site)
    publish_both_parts(site, ...)
    install_torch(reinstall = TRUE)
  }
  expect_install_error(site, again(SHA256 = strrep("0", 64)), "checksum", "SHA-256 is .*not 0{64}")
  expect_install_error(site, again(Bytes = "5000"), "download", "larger than the 5,000 bytes")
  expect_length(list.files(file.path(site$home, ".install", "downloads")), 0L)
})

test_that("progress is shown, and a transfer outlasts R's time-out", {
  site <- local_install_site()
  zip <- publish_both_parts(site)
  site$server$faults(paste(basename(zip), "hold 100000"))
  withr::local_options(timeout = 1, cli.progress_show_after = 0, cli.progress_handlers_only = "cli")
  held_since <- NULL
  shown <- character()
  withCallingHandlers(install_torch(), message = function(message) {
    shown <<- c(shown, conditionMessage(message))
    if (grepl("100 kB", conditionMessage(message))) held_since <<- held_since %||% Sys.time()
    if (!is.null(held_since) && Sys.time() - held_since > 1.5) site$server$release()
    tryInvokeRestart("muffleMessage")
  })
  expect_match(shown, "100 kB/30[0-9] kB", all = FALSE)
  expect_identical(unname(site$server$requests("/libtorch-")), 0)
})

test_that("free space is checked before anything large is downloaded", {
  site <- local_install_site()
  publish_both_parts(site, Unpacked = "900000000000000")
  expect_install_error(site, install_torch(), "disk", "not enough room.*needs 900 TB.*TORCH_HOME")
  expect_length(site$server$requests("zip$"), 0L)
})

test_that("a disk that fills while downloading or unpacking is an error that says so", {
  site <- local_install_site()
  publish_both_parts(site)
  quietly(install_torch())
  before <- home_contents(site)
  zeros <- file.path(site$files, "zeros")
  writeBin(raw(3e5), zeros)
  publish_both_parts(site, "cu124", entries = c(`lib/libtorch_cpu.so` = zeros))
  script <- file.path(site$files, "install.R")
  writeLines(con = script, deparse(quote(for (kind in c("cpu", "cu124")) {
    tryCatch(torch::install_torch_backend(kind), torch_install_disk = function(error) {
      writeLines(paste("ERROR", conditionMessage(error)))
    })
  })))
  # No file can grow past 100 blocks, as when a quota runs out.
  limited <- "trap '' XFSZ; ulimit -f 100; exec \"$0\" --vanilla \"$1\""
  output <- run_or_stop("/bin/sh", "-c", limited, file.path(R.home("bin"), "Rscript"), script)
  expect_match(output, "ERROR Cannot write to '[^']*[.]part'. The disk may be full")
  expect_match(output, "ERROR Cannot write to '[^']*/zip-[^']*'. The disk may be full")
  expect_identical(home_contents(site), before)
  expect_identical(installed_name(install_torch(reinstall = TRUE)), "cpu-2.6.0")
})

test_that("a home that cannot be made is an error", {
  site <- local_install_site()
  file.create(file.path(site$files, "plain"))
  withr::local_envvar(TORCH_HOME = file.path(site$files, "plain", "home"))
  expect_install_error(site, install_torch(), "disk", "Cannot write to .*plain/home")
})
