# Speaks to RStudio's rsession as the IDE's window does: by JSON over HTTP, on the loopback address.

start_rstudio <- function(rsession, home) {
  session <- new.env()
  session$port <- parallelly::freePort()
  session$secret <- basename(tempfile())
  session$last_event <- -1L
  session$log <- file.path(home, "rsession.log")
  session$process <- processx::process$new(
    rsession,
    c("--config-file", "none", "--program-mode", "desktop", "--www-port", session$port),
    env = c(
      "current",
      HOME = home, XDG_CONFIG_HOME = home, XDG_DATA_HOME = home, RS_SHARED_SECRET = session$secret
    ),
    wd = home, stdout = session$log, stderr = "2>&1", cleanup_tree = TRUE
  )
  for (attempt in 1:300) {
    reply <- tryCatch(ask_rstudio(session, "rpc/client_init", ""), error = identity)
    if (!inherits(reply, "error") || !session$process$is_alive()) break
    Sys.sleep(0.1)
  }
  if (inherits(reply, "error")) stop(reply)
  session$client <- reply$clientId
  session
}

ask_rstudio <- function(session, path, ...) {
  request <- list(method = basename(path), params = list(...), clientId = session$client)
  handle <- curl::new_handle(
    postfields = jsonlite::toJSON(Filter(Negate(is.null), request), auto_unbox = TRUE),
    noproxy = "*", timeout = 120L
  )
  curl::handle_setheaders(handle, `X-Shared-Secret` = session$secret)
  url <- sprintf("http://127.0.0.1:%d/%s", session$port, path)
  reply <- tryCatch(curl::curl_fetch_memory(url, handle), error = function(error) {
    stop("rsession does not answer:\n", paste(readLines(session$log), collapse = "\n"))
  })
  reply <- jsonlite::parse_json(rawToChar(reply$content))
  if (!is.null(reply$error)) stop("rsession refused ", path, ": ", reply$error$message)
  reply$result
}

type_in_console <- function(session, line) ask_rstudio(session, "rpc/console_input", line, "", 0L)

# What the console shows from now until it has shown `text`.
read_console <- function(session, text, seconds = 120) {
  shown <- ""
  deadline <- Sys.time() + seconds
  while (!grepl(text, shown, fixed = TRUE)) {
    if (Sys.time() > deadline) stop("The console did not show '", text, "', but:\n", shown)
    for (event in ask_rstudio(session, "events/get_events", session$last_event)) {
      session$last_event <- event$id
      if (event$type %in% c("console_output", "console_error")) {
        shown <- paste0(shown, event$data$text)
      }
    }
  }
  shown
}

# Runs `code` at the prompt, and gives what it printed. An error there is one here.
in_console <- function(session, code) {
  path <- tempfile(fileext = ".R")
  writeLines(deparse(substitute(code)), path)
  line <- "tryCatch({ source('%s'); cat('<succeeded>') }, finally = cat('<over>'))"
  type_in_console(session, sprintf(line, path))
  shown <- read_console(session, "<over>")
  if (!grepl("<succeeded>", shown, fixed = TRUE)) stop("The code failed in RStudio:\n", shown)
  invisible(shown)
}
