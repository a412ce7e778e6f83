# Items to batches. Each field is checked for the whole batch at once and crosses to libtorch once.

# `ids` numbers the items and `path` locates the field. Both are evaluated only for an error.
collate <- function(items, ids = seq_along(items), path = "") {
  first <- items[[1L]]
  batch <- .Call(ffi_collate_plain, items)
  if (!is.null(batch)) {
    batch
  } else if (is_torch_tensor(first)) {
    check_agreement(items, ids, path)
    aten("stack", items, 0L)
  } else if (is.list(first)) {
    collate_lists(items, ids, path)
  } else if (is.atomic(first) || is.null(first)) {
    collate_vectors(items, ids, path)
  } else {
    type_error(
      "Cannot make a batch: `item", path, "` is ", describe(first), ". Return tensors, vectors, ",
      "arrays or lists of them from the dataset, or give the loader a `collate_fn`."
    )
  }
}

all_same <- function(values) length(unique(values)) == 1L

collate_lists <- function(items, ids, path) {
  alike <- all(vapply(items, is.list, NA)) && all_same(lengths(items, use.names = FALSE)) &&
    all_same(lapply(items, names))
  if (!alike) check_agreement(items, ids, path)
  names <- names(items[[1L]])
  batch <- lapply(seq_along(items[[1L]]), function(i) {
    collate(lapply(items, `[[`, i), ids, paste0(path, field_label(names, i)))
  })
  names(batch) <- names
  batch
}

field_label <- function(names, i) {
  if (is.null(names) || !nzchar(names[[i]])) paste0("[[", i, "]]") else paste0("$", names[[i]])
}

collate_vectors <- function(items, ids, path) {
  first <- items[[1L]]
  alike <- all_same(vapply(items, typeof, "")) && all_same(lengths(items, use.names = FALSE)) &&
    all_same(lapply(items, dim)) && all_same(lapply(items, oldClass)) &&
    (!is.factor(first) || all_same(lapply(items, levels)))
  if (!alike) check_agreement(items, ids, path)
  if (is.null(first)) {
    return(NULL)
  }
  values <- unlist(if (is.object(first)) lapply(items, unclass) else items, use.names = FALSE)
  shape <- dim(first) %||% if (length(first) != 1L) length(first)
  if (!is.null(shape)) {
    dim(values) <- c(shape, length(items))
    values <- aperm(values, c(length(shape) + 1L, seq_along(shape)))
  }
  if (inherits(first, "integer64")) oldClass(values) <- "integer64"
  if (is.character(values)) values else field_tensor(values, path)
}

field_tensor <- function(values, path) {
  if ((is.integer(values) || is.logical(values)) && anyNA(values)) {
    value_error(
      "Cannot make a batch: `item", path, "` has NA, which ",
      if (is.logical(values)) "a bool" else "an integer", " tensor cannot hold. ",
      "Replace it, or convert the field with `as.numeric()`."
    )
  }
  torch_tensor(values)
}

check_agreement <- function(items, ids, path) {
  kinds <- vapply(items, item_kind, "")
  forms <- vapply(items, item_form, "")
  same_kind <- all_same(kinds)
  differences <- if (same_kind) forms else kinds
  other <- match(TRUE, differences != differences[[1L]])
  if (is.na(other)) {
    return(invisible())
  }
  raise_error(
    if (same_kind) "value_error" else "type_error",
    "Cannot make a batch: `item", path, "` ", if (same_kind) "has " else "is ", differences[[1L]],
    " in item ", ids[[1L]], " but ", differences[[other]], " in item ", ids[[other]], ". ",
    "Make the items agree, or give the loader a `collate_fn`.",
    class = "torch_collate_error"
  )
}

item_kind <- function(x) {
  if (is_torch_tensor(x)) {
    paste0("a tensor of dtype ", dtype_name(x$dtype), " on ", as.character(x$device))
  } else if (is.null(x)) {
    "NULL"
  } else if (is.list(x)) {
    "a list"
  } else if (is.factor(x)) {
    paste0(if (is.ordered(x)) "an ordered" else "a", " factor with levels ", toString(levels(x)))
  } else {
    paste0("of type ", typeof(x), if (is.object(x)) paste0(" and class <", toString(class(x)), ">"))
  }
}

item_form <- function(x) {
  if (is.list(x) && !is.null(names(x))) {
    paste0("names (", toString(names(x)), ")")
  } else if (is.list(x) || is.null(dim(x))) {
    paste("length", length(x))
  } else {
    paste0("shape (", toString(dim(x)), ")")
  }
}

# A batch that the dataset put together itself needs only its R values turned into tensors.
convert_batch <- function(batch, path = "") {
  if (is.list(batch)) {
    names <- names(batch)
    converted <- vector("list", length(batch))
    for (i in seq_along(batch)) {
      converted[i] <- list(convert_batch(batch[[i]], paste0(path, field_label(names, i))))
    }
    names(converted) <- names
    converted
  } else if (is.atomic(batch) && !is.null(batch) && !is.character(batch)) {
    field_tensor(batch, path)
  } else {
    batch
  }
}
