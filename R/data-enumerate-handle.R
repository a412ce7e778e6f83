# A handle is an environment, not a list, so that code which bypasses these methods fails instead
# of taking the handle's own contents for the batch.
batch_handles <- function(count, fetch) {
  pass <- new.env(parent = emptyenv())
  pass$fetch <- fetch
  pass$position <- 0L
  lapply(seq_len(count), function(position) {
    handle <- new.env(hash = FALSE, parent = emptyenv())
    handle$pass <- pass
    handle$position <- position
    class(handle) <- "torch_batch_handle"
    handle
  })
}

handle_batch <- function(handle) {
  pass <- .subset2(handle, "pass")
  position <- .subset2(handle, "position")
  if (pass$position != position) {
    pass$position <- 0L
    pass$batch <- NULL
    pass$batch <- pass$fetch(position)
    pass$position <- position
  }
  pass$batch
}

unwrap_handle <- function(x) if (inherits(x, "torch_batch_handle")) handle_batch(x) else x

#' @export
`$.torch_batch_handle` <- function(x, name) do.call(`$`, list(handle_batch(x), name))

#' @export
`[[.torch_batch_handle` <- function(x, i, ...) handle_batch(x)[[i, ...]]

# A tensor reads its indices unevaluated, so they go on as they were written.
#' @export
`[.torch_batch_handle` <- function(x, ...) {
  indices <- as.list(substitute(list(...)))[-1L]
  if (length(indices) == 0L || identical(indices, list(rlang::missing_arg()))) {
    return(handle_batch(x))
  }
  handle_batch(x)[...]
}

#' @export
`$<-.torch_batch_handle` <- function(x, name, value) {
  do.call(`$<-`, list(handle_batch(x), name, rlang::expr(quote(!!value))))
}

#' @export
`[[<-.torch_batch_handle` <- function(x, i, ..., value) {
  batch <- handle_batch(x)
  batch[[i, ...]] <- value
  batch
}

#' @export
`[<-.torch_batch_handle` <- function(x, ..., value) {
  batch <- handle_batch(x)
  batch[...] <- value
  batch
}

#' @export
`names<-.torch_batch_handle` <- function(x, value) stats::setNames(handle_batch(x), value)

#' @export
length.torch_batch_handle <- function(x) length(handle_batch(x))

#' @export
names.torch_batch_handle <- function(x) names(handle_batch(x))

#' @export
dim.torch_batch_handle <- function(x) dim(handle_batch(x))

#' @export
as.list.torch_batch_handle <- function(x, ...) {
  batch <- handle_batch(x)
  if (is_torch_tensor(batch)) list(batch) else as.list(batch, ...)
}

#' @export
print.torch_batch_handle <- function(x, ...) {
  print(handle_batch(x), ...)
  invisible(x)
}

#' @exportS3Method utils::.DollarNames torch_batch_handle
.DollarNames.torch_batch_handle <- function(x, pattern = "") {
  utils::.DollarNames(handle_batch(x), pattern)
}

#' @exportS3Method utils::str torch_batch_handle
str.torch_batch_handle <- function(object, ...) utils::str(handle_batch(object), ...)

#' @export
as_array.torch_batch_handle <- function(x) as_array(handle_batch(x))

#' @export
as.array.torch_batch_handle <- function(x, ...) as.array(handle_batch(x), ...)

#' @export
as.matrix.torch_batch_handle <- function(x, ...) as.matrix(handle_batch(x), ...)

#' @export
as.double.torch_batch_handle <- function(x, ...) as.double(handle_batch(x), ...)

#' @export
as.integer.torch_batch_handle <- function(x, ...) as.integer(handle_batch(x), ...)

#' @export
as.logical.torch_batch_handle <- function(x, ...) as.logical(handle_batch(x), ...)

#' @export
as.character.torch_batch_handle <- function(x, ...) as.character(handle_batch(x), ...)

#' @export
mean.torch_batch_handle <- function(x, ...) mean(handle_batch(x), ...)

#' @export
Ops.torch_batch_handle <- function(e1, e2) {
  operator <- get(.Generic, baseenv())
  if (missing(e2)) operator(handle_batch(e1)) else operator(unwrap_handle(e1), unwrap_handle(e2))
}

#' @export
Math.torch_batch_handle <- function(x, ...) get(.Generic, baseenv())(handle_batch(x), ...)

#' @export
Summary.torch_batch_handle <- function(..., na.rm = FALSE) {
  do.call(.Generic, c(lapply(list(...), unwrap_handle), na.rm = na.rm))
}

utils::globalVariables(".Generic")
