# Datasets for workers. Their environment is the global one, as a user's would be, so that sending
# them to another process takes no test along.

at_top_level <- function(fn) {
  environment(fn) <- globalenv()
  fn
}

# Item `i` is `item(i, ...)`.
worker_dataset <- function(size, item = function(i) i, ...) {
  dataset(
    initialize = function(...) list2env(list(...), self),
    .getitem = function(i) do.call(self$item, c(i, self$more), quote = TRUE),
    .length = function() self$size,
    parent_env = globalenv()
  )(size = size, item = at_top_level(item), more = list(...))
}

# Starting processes is slow, so tests give one loader new items, which the next pass sees.
set_item <- function(loader, item, ...) {
  loader$dataset$item <- at_top_level(item)
  loader$dataset$more <- list(...)
  loader
}

first_item <- at_top_level(function(items) items[[1L]])

local_worker_loader <- function(..., num_workers = 2, .env = parent.frame()) {
  loader <- dataloader(..., num_workers = num_workers)
  withr::defer(lapply(pool_shelf(loader)$pools, stop_pool), envir = .env)
  loader
}

workers_of <- function(loader) unlist(lapply(pool_shelf(loader)$pools, `[[`, "workers"))

worker_pids <- function(loader) {
  vapply(workers_of(loader), function(worker) worker$process$get_pid(), 1L)
}

# A zombie has ended: only the reaping by whoever adopted it is left.
is_live_process <- function(pid) {
  tryCatch(ps::ps_status(ps::ps_handle(pid)) != "zombie", error = function(error) FALSE)
}

expect_eventually <- function(condition, seconds = 60) {
  condition <- rlang::enquo(condition)
  deadline <- Sys.time() + seconds
  while (!(met <- rlang::eval_tidy(condition)) && Sys.time() < deadline) Sys.sleep(0.02)
  expect_true(met, label = rlang::as_label(condition))
}

expect_gone <- function(pids, folder) {
  expect_eventually(!any(vapply(pids, is_live_process, NA)))
  expect_identical(list.files(folder, include.dirs = TRUE), character())
  expect_identical(Sys.glob(sprintf("/dev/shm/__KMP_REGISTERED_LIB_%d_*", pids)), character())
}

local_shared_folder <- function(.env = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = .env)
  withr::local_options(torch.shared_memory_folder = folder, .local_envir = .env)
  folder
}
