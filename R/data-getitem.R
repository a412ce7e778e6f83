# In a small `.getitem`, R takes longer to dispatch `self$x[i, ]` than libtorch takes to do it. A
# loader therefore calls a copy of the method in which each such expression is one native call.

# A function from positions to the list of their items. A subset looks up all of them at once.
item_fetcher <- function(dataset) {
  force(dataset)
  current_getitem <- getitem_source(dataset)
  parent <- NULL
  parent_items_at <- NULL
  function(positions) {
    .getitem <- current_getitem()
    if (!is_subset_method(.getitem, dataset)) {
      return(lapply(positions, function(i) .getitem(i)))
    }
    if (!identical(dataset$dataset, parent)) {
      parent <<- dataset$dataset
      parent_items_at <<- item_fetcher(parent)
    }
    parent_items_at(parent_positions(dataset$indices, positions))
  }
}

is_subset_method <- function(method, dataset) {
  is.function(method) && is_entry_stub(method) &&
    identical(body(method)[[3L]], "dataset_subset$.getitem") &&
    identical(environment(method)$self, dataset)
}

# A function that gives the `.getitem` for the next batch. The first batch gets the method itself,
# so that `debugonce()` works and a pass of one batch pays nothing.
getitem_source <- function(dataset) {
  method <- NULL
  copy <- NULL
  function() {
    current <- dataset$.getitem
    if (!identical(current, method)) {
      method <<- current
      copy <<- NULL
      return(current)
    }
    copy <<- copy %||% with_direct_indexing(method, dataset)
    copy
  }
}

with_direct_indexing <- function(method, dataset) {
  is_plain <- typeof(method) == "closure" && !is.object(method) && !isdebugged(method)
  if (is_plain && is.environment(dataset) && dispatches_as_usual(dataset, environment(method))) {
    code <- index_directly(body(method), dataset)
    if (!identical(code, body(method))) body(method) <- code
  }
  method
}

# Whether `$` on the dataset and `[` on a tensor, as seen from `env`, have no method of the user's.
dispatches_as_usual <- function(dataset, env) {
  method_of <- function(class, generic) utils::getS3method(generic, class, optional = TRUE, env)
  identical(lapply(c("$", "["), get0, env, "function"), list(`$`, `[`)) &&
    is.null(unlist(lapply(c(class(dataset), "default"), method_of, "$"))) &&
    identical(method_of("torch_tensor", "["), `[.torch_tensor`)
}

# These never look at how their arguments are written, as any other function may.
value_calls <- c("{", "(", "<-", "=", "if", "return", "list", "$", "+", "-", "*", "/")

index_directly <- function(code, dataset) {
  if (indexes_tensor_field(code, dataset)) {
    return(as.call(list(.External2, ffi_index_field, list(code, dataset))))
  }
  for (i in value_positions(code)) {
    if (is.call(code[[i]])) code[[i]] <- index_directly(code[[i]], dataset)
  }
  code
}

value_positions <- function(code) {
  if (!is.call(code)) {
    integer()
  } else if (!is.name(code[[1L]])) {
    1L
  } else if (as.character(code[[1L]]) %in% c("<-", "=")) {
    seq_along(code)[-(1:2)]
  } else if (as.character(code[[1L]]) %in% value_calls) {
    seq_along(code)[-1L]
  }
}

indexes_tensor_field <- function(code, dataset) {
  is_index <- is.call(code) && identical(code[[1L]], quote(`[`)) && length(code) > 2L
  is_index && is.null(names(code)) && !"..." %in% all.names(code) &&
    is_own_member(code[[2L]]) && is_tensor_field(code[[2L]][[3L]], dataset)
}

is_tensor_field <- function(name, dataset) {
  is.name(name) && exists(as.character(name), dataset, inherits = FALSE) &&
    !bindingIsActive(name, dataset) && is_torch_tensor(.subset2(dataset, as.character(name)))
}
