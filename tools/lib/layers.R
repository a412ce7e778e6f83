# The layers of R/, from the lowest. A file's name begins with its layer. Code may refer to its own
# layer and to lower ones, but not to one that stands beside it. See docs/architecture.md.
layers <- list(
  "base", "backend", "cuda", "tensor", "operator", "grad", "class", "nnf", "nn",
  c("optim", "distr", "data"),
  "formats", "jit", "compile", "onnx", "distributed", "install", "package"
)

layer_of <- function(files) sub("[-.].*", "", basename(files))

level_of <- function(files) {
  levels <- rep(seq_along(layers), lengths(layers))[match(layer_of(files), unlist(layers))]
  if (anyNA(levels)) {
    stop("Begin the name of each of these files with a layer: ", toString(files[is.na(levels)]))
  }
  levels
}

# The references that break the rule, as rows of file_references().
forbidden_references <- function(files) {
  level_of(files)
  found <- file_references(files)
  found[layer_of(found$from) != layer_of(found$to) & level_of(found$from) <= level_of(found$to), ]
}

# By layer and then by name, but a file waits for those that its top-level code names.
load_order <- function(files) {
  files <- files[order(level_of(files), layer_of(files), files, method = "radix")]
  needs <- file_references(files, in_functions = FALSE)
  loaded <- character()
  while (length(files) > 0L) {
    ready <- setdiff(files, needs$from[!needs$to %in% loaded])
    if (length(ready) == 0L) stop("Files wait for each other to load, from ", files[[1L]], " on.")
    loaded <- c(loaded, ready[[1L]])
    files <- setdiff(files, loaded)
  }
  loaded
}

# A row for each top-level `name` that the file `from` uses and another file, `to`, defines.
file_references <- function(files, in_functions = TRUE) {
  code <- lapply(files, function(file) as.list(parse(file, keep.source = FALSE)))
  defined <- lapply(code, function(lines) unlist(lapply(lines, assigned_name)))
  used <- lapply(code, function(lines) unique(unlist(lapply(lines, free_names, in_functions))))
  found <- data.frame(from = rep(files, lengths(used)), name = as.character(unlist(used)))
  found$to <- rep(files, lengths(defined))[match(found$name, unlist(defined))]
  found[!is.na(found$to) & found$to != found$from, ]
}

# codetools would pass over quoted code, and take `state$field <- value` for a local variable.
free_names <- function(code, in_functions) {
  if (is.name(code)) return(as.character(code))
  if (!is.call(code) && !is.pairlist(code)) return(NULL)
  names_in <- function(parts) unlist(lapply(parts, free_names, in_functions), use.names = FALSE)
  switch(called_name(code),
    "function" = if (in_functions) {
      setdiff(names_in(as.list(code)[2:3]), c(names(code[[2L]]), local_names(code[[3L]])))
    },
    "$" = ,
    "@" = names_in(as.list(code)[2L]),
    "::" = ,
    ":::" = if (identical(code[[2L]], quote(torch))) as.character(code[[3L]]),
    names_in(as.list(code))
  )
}

local_names <- function(code) {
  if (is.call(code) && called_name(code) != "function") {
    c(assigned_name(code), unlist(lapply(as.list(code), local_names), use.names = FALSE))
  }
}

assigned_name <- function(code) {
  if (called_name(code) %in% c("<-", "for") && !is.call(code[[2L]])) as.character(code[[2L]])
}

called_name <- function(code) {
  if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
}
