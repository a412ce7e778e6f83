# Lists that grow one item at a time, in a field of an object.

# `object[[field]][[position]] <- value`, for which R would copy the whole list. `name` is for a new
# last item.
set_item <- function(object, field, position, value, name = NULL) {
  force(position)
  force(value)
  suspendInterrupts({
    items <- .subset2(object, field)
    assign(field, NULL, envir = object)
    items[[position]] <- value
    if (!is.null(name)) .Call(ffi_name_last_item, items, name)
    assign(field, items, envir = object)
  })
}

append_to <- function(object, field, item) {
  force(item)
  set_item(object, field, length(object[[field]]) + 1L, item)
}

# From 1, or 0 if no item has that name.
name_position <- function(items, name) .Call(ffi_position_of_name, items, name)

# From 1, or 0: which item of `object[[field]]` is the tensor `x`, or is a group with `x` among its
# `params`. An R6 object keeps the index for one of its fields.
tensor_position <- function(object, field, x) {
  .Call(ffi_tensor_position, .subset2(object, ".__enclos_env__"), .subset2(object, field), x)
}
