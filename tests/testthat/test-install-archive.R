test_that("an archive with a path that leaves its folder is refused before anything is unpacked", {
  site <- local_install_site()
  outside <- file.path(site$files, "escaped")
  names <- c(
    "../../../../../../files/escaped", "lib/../../escaped", outside, "..\\escaped", "C:/escaped",
    "lib/.. /escaped", "lib/line\nbreak", strrep("long/", 2000L)
  )
  for (name in names) {
    clear_repository(site)
    publish_both_parts(site, entries = c(libtorch_entries(), stats::setNames("x", name)))
    expect_install_error(site, install_torch(), "archive", "not a plain ASCII path")
  }
  expect_length(list.files(dirname(site$home), "escaped", recursive = TRUE, all.files = TRUE), 0L)
})

test_that("what is not the right archive is named as such", {
  site <- local_install_site()
  lantern <- make_zip(file.path(site$files, "lantern.zip"), lantern_entries())
  zip <- make_zip(file.path(site$files, "libtorch.zip"), official_entries())
  bytes <- readBin(zip, "raw", file.size(zip))
  from <- function(bytes) {
    writeBin(bytes, zip)
    install_torch_from_file(libtorch = zip, liblantern = lantern)
  }
  expect_install_error(site, from(charToRaw("<html>Sign in</html>")), "archive", "not a zip")
  expect_install_error(site, from(raw()), "archive", "not a zip")
  expect_install_error(site, from(bytes[1:1e5]), "archive", "not a whole one")
  expect_install_error(site, from(replace(bytes, 1e5, !bytes[1e5])), "archive", "filler.*damaged")
  expect_install_error(
    site, install_torch_from_file(libtorch = lantern, liblantern = lantern),
    "archive", "no lib/libtorch_cpu.so"
  )
  expect_identical(installed_name(from(bytes)), "cpu-2.6.0")
})

test_that("an archive with random damage gives the right library or a classed error", {
  site <- local_install_site()
  text <- strrep("library ", 40L)
  zip <- make_zip(file.path(site$files, "a.zip"), c(`top/lib/libc10.so` = text, `top/b/c` = "d"))
  bytes <- readBin(zip, "raw", file.size(zip))
  withr::local_seed(7)
  outcomes <- replicate(300L, {
    places <- sample(length(bytes), sample(3L, 1L))
    values <- sample(c(0:255, rep(c(0, 46, 47, 255), 30L)), length(places))
    writeBin(replace(bytes, places, as.raw(values)), zip)
    tryCatch(torch_install_archive = function(error) "refused", {
      folder <- unpack_library(list(address = zip), "c10", site$home)
      readLines(file.path(folder, "lib", "libc10.so"), warn = FALSE)
    })
  })
  expect_setequal(outcomes, c("refused", text))
  expect_match(list.files(site$home), "^zip-")
})

test_that("a manifest with random damage gives sound records or a classed error", {
  site <- local_install_site()
  publish_both_parts(site)
  path <- file.path(site$backends, "manifest.dcf")
  bytes <- readBin(path, "raw", file.size(path))
  is_sound <- function(file) {
    dirname(file$address) == "/base" && nchar(file$sha256) == 64L && file$bytes >= 0 &&
      !grepl("/", paste(file$kind, file$version))
  }
  withr::local_seed(7)
  outcomes <- replicate(300L, {
    places <- sample(length(bytes), sample(3L, 1L))
    values <- sample(c(0:255, rep(c(10, 32, 47, 48, 58), 40L)), length(places))
    writeBin(replace(bytes, places, as.raw(values)), path)
    tryCatch(torch_install_manifest = function(error) "refused", {
      files <- read_repository_manifest(path, "/base")
      if (all(vapply(files, is_sound, NA))) "sound" else "unsound"
    })
  })
  expect_setequal(outcomes, c("sound", "refused"))
})

test_that("a manifest cannot name a file or a folder elsewhere", {
  site <- local_install_site()
  for (field in list(list(File = "../x.zip"), list(Libtorch = "../2.6.0"), list(SHA256 = ""))) {
    clear_repository(site)
    do.call(publish_both_parts, c(list(site), field))
    expect_install_error(site, install_torch(), "manifest", paste0("`", names(field), "` is"))
  }
  writeLines("<html>Sign in</html>", file.path(site$backends, "manifest.dcf"))
  expect_install_error(site, install_torch(), "manifest", "not a manifest")
  expect_length(site$server$requests("zip$"), 0L)
})
