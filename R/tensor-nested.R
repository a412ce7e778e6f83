# Tensors inside lists, at any depth.

tensor_slot <- structure(NA, class = "torch_tensor_slot")

# The tensors in nested lists, or the one tensor, as a flat list.
tensors_within <- function(x) {
  if (typeof(x) != "list") {
    return(if (inherits(x, "torch_tensor")) list(x) else list())
  }
  found <- list()
  items <- unclass(x)
  for (i in seq_along(items)) {
    inner <- tensors_within(items[[i]])
    found[length(found) + seq_along(inner)] <- inner
  }
  found
}

# `x` with `tensors` in place of its tensors or slots, in the order of tensors_within().
with_tensors <- function(x, tensors) {
  taken <- 0L
  replace_within(x, function() tensors[[taken <<- taken + 1L]])
}

# `x` with a slot in place of each tensor, for with_tensors() to fill.
without_tensors <- function(x) replace_within(x, function() tensor_slot)

# rapply() would spend longer on its arguments than this does on a short list.
replace_within <- function(x, replacement) {
  if (typeof(x) != "list") {
    return(if (inherits(x, c("torch_tensor", "torch_tensor_slot"))) replacement() else x)
  }
  items <- unclass(x)
  for (i in seq_along(items)) items[i] <- list(replace_within(items[[i]], replacement))
  oldClass(items) <- oldClass(x)
  items
}
