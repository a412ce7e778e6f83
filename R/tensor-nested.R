# Tensors inside lists, at any depth.

tensor_slot <- structure(NA, class = "torch_tensor_slot")

# The tensors in nested lists, or the one tensor, as a flat list.
tensors_within <- function(x) .Call(ffi_tensors_within, x)

# `x` with the items of the list `tensors` in place of its tensors or slots, in the order of
# tensors_within().
with_tensors <- function(x, tensors) .Call(ffi_with_tensors, x, tensors, FALSE)

# `x` with a slot in place of each tensor, for with_tensors() to fill.
without_tensors <- function(x) .Call(ffi_with_tensors, x, list(tensor_slot), TRUE)
