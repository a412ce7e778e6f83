# Choosing reads no library, so empty files will do.
add_backend <- function(folder, kind = NULL, libtorch = NULL, libraries = NULL) {
  dir.create(file.path(folder, "lib"), recursive = TRUE)
  file.create(file.path(folder, "lib", library_file(c("lantern", libraries))))
  if (!is.null(kind)) {
    write.dcf(list(Kind = kind, Libtorch = libtorch), file.path(folder, "backend.dcf"))
  }
  normalizePath(folder, "/")
}

local_home <- function(env = parent.frame()) {
  normalizePath(withr::local_tempdir(.local_envir = env), "/")
}

local_user_home <- function(env = parent.frame()) {
  withr::local_envvar(R_USER_DATA_DIR = local_home(env), .local_envir = env)
  tools::R_user_dir("torch")
}

choice_in_new_process <- function() in_new_process(function() torch:::chosen_backend()$path)

test_that("CUDA comes first, then the latest libtorch, then the latest CUDA", {
  home <- local_home()
  best_first <- c(
    "cu128-2.10.0", "cu126-2.8.0", "cu126-2.6.0", "cu124-2.6.0", "cuda-2.6.0", "cpu-2.10.0",
    "cpu-2.6.0"
  )
  for (name in best_first) {
    add_backend(file.path(home, name), sub("-.*", "", name), sub(".*-", "", name))
  }
  dir.create(file.path(home, "cu130-2.11.0"))
  withr::local_envvar(TORCH_HOME = home)

  found <- installed_backends()
  found <- found[found$place == "TORCH_HOME", ]
  expect_identical(found$path, file.path(home, best_first))
  expect_identical(paste0(found$kind, "-", found$libtorch), best_first)
  expect_identical(choice_in_new_process(), found$path[[1L]])
})

test_that("a CPU backend from an earlier install hides no CUDA one", {
  home <- add_backend(local_home(), libraries = "torch_cpu")
  withr::local_envvar(TORCH_HOME = home)
  expect_identical(choice_in_new_process(), home)
  cuda <- add_backend(file.path(home, "cu124-2.6.0"), "cu124", "2.6.0")
  expect_identical(choice_in_new_process(), cuda)

  withr::local_envvar(TORCH_HOME = NA)
  cuda <- add_backend(file.path(local_user_home(), "cu999-99.0.0"), "cu999", "99.0.0")
  expect_identical(choice_in_new_process(), cuda)
})

test_that("of two equal backends the package's is taken", {
  homes <- c(package = local_home(), user = local_home())
  for (home in homes) add_backend(file.path(home, "cpu-2.6.0"), "cpu", "2.6.0")
  expect_identical(backend_field(find_backends(homes), "place"), c("package", "user"))
})

test_that("a backend with no manifest, or a damaged one, is judged by its files", {
  kinds <- list(cuda = c("torch_cpu", "torch_cuda"), cpu = "torch_cpu", unknown = NULL)
  for (kind in names(kinds)) {
    folder <- add_backend(local_home(), libraries = kinds[[kind]])
    for (manifest in list(NULL, "", "no colon here", "Kind:")) {
      if (!is.null(manifest)) writeLines(manifest, file.path(folder, "backend.dcf"))
      expect_identical(
        read_backend(folder, "user")[c("kind", "libtorch", "libraries")],
        list(kind = kind, libtorch = NA_character_, libraries = file.path(folder, "lib"))
      )
    }
  }
})

test_that("TORCH_HOME is never passed over, and the error names what it hides", {
  cuda <- add_backend(file.path(local_user_home(), "cu124-2.6.0"), "cu124", "2.6.0")
  withr::local_envvar(TORCH_HOME = local_home())
  error <- in_new_process(function() tryCatch(torch_ones(1), error = identity))
  expect_s3_class(error, "torch_backend_error")
  expect_match(conditionMessage(error), paste0("`TORCH_HOME` set to .*'", cuda, "'"))
})

test_that("a backend that fails is not replaced by another, which is named", {
  working <- torch_install_path()
  home <- local_user_home()
  broken <- add_backend(file.path(home, "cu999-99.0.0"), "cu999", "99.0.0")
  other <- add_backend(file.path(home, "cpu-2.6.0"), "cpu", "2.6.0")
  withr::local_envvar(TORCH_HOME = NA)
  result <- in_new_process(args = list(working), function(working) {
    error <- tryCatch(torch_ones(1), error = conditionMessage)
    Sys.setenv(TORCH_HOME = working)
    value <- torch_ones(1)$item()
    Sys.unsetenv("TORCH_HOME")
    list(error = error, value = value, path = torch_install_path())
  })
  expect_match(result$error, paste0("cannot use the backend '", broken, "'.*'", other, "'"))
  expect_identical(result[c("value", "path")], list(value = 1, path = working))
})

test_that("a message tells when TORCH_HOME hides a CUDA backend, unless it names one backend", {
  skip_if(is_cuda_kind(chosen_backend()$kind), "the backend under test has CUDA")
  working <- torch_install_path()
  cuda <- add_backend(file.path(local_user_home(), "cu124-2.6.0"), "cu124", "2.6.0")
  first_message <- function(home) {
    withr::local_envvar(TORCH_HOME = home)
    in_new_process(function() tryCatch(torch_ones(1)$item(), message = conditionMessage))
  }
  expect_match(first_message(dirname(working)), paste0("not the CUDA one in '", cuda), fixed = TRUE)
  expect_identical(first_message(working), 1)
})

test_that("the installed manifest describes the libtorch that is loaded", {
  torch_ones(1)
  backend <- chosen_backend()
  loaded <- normalizePath(loaded_libraries(), "/")
  libtorch <- normalizePath(file.path(backend$libraries, library_file("torch_cpu")), "/")
  expect_true(libtorch %in% loaded)
  expect_identical(is_cuda_kind(backend$kind), library_file("torch_cuda") %in% basename(loaded))
  expect_identical(backend$libtorch, .Call(ffi_backend_version))
  expect_identical(basename(backend$path), paste0(backend$kind, "-", backend$libtorch))
})
