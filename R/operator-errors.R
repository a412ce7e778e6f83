# Native failures as R conditions.

# In the order of LANTERN_ERROR_*. The last class of each is its kind.
native_error_classes <- list(
  "runtime_error",
  "value_error",
  "type_error",
  c("index_error", "value_error"),
  "not_implemented_error",
  c("torch_memory_error", "runtime_error"),
  c("torch_device_error", "runtime_error"),
  c("torch_callback_error", "runtime_error")
)

# LANTERN_ERROR_DISTRIBUTED
distributed_error_kind <- 64L

distributed_error <- function(...) runtime_error(..., class = "torch_distributed_error")

# Anomaly detection puts this before each call that it describes.
forward_call_mark <- "\n<forward call>"

# The first of `calls` ran in the forward pass, and each other in the backward pass of the last.
forward_calls_note <- function(calls) {
  headings <- rep("\nIn its backward pass, the call was ", length(calls))
  paste0(replace(headings, seq_along(calls) == 1L, "\nThe forward call was "), calls, collapse = "")
}

# What to do about libtorch's commonest complaints. Its words stay, as other code may look for them.
common_remedies <- c(
  "^grad can be implicitly created only for scalar outputs" = paste(
    "Reduce the tensor to one number first, as with `$sum()` or `$mean()`, or give a gradient of",
    "its shape: `gradient` in `$backward()`, `grad_outputs` in `autograd_grad()`."
  ),
  "^[Oo]nly Tensors of floating point (and complex )?dtype can require gradients" =
    "Convert the tensor with `$float()`, or make it from doubles, such as `1` and not `1L`.",
  "^a leaf Variable that requires grad is being used in an in-place operation" =
    "Change it inside `with_no_grad()`, or leave out the `_` to get a new tensor.",
  "must have the same dtype, but got|to have (the )?same dtype, but|^Input type .* be the same$" =
    paste(
      "Convert one tensor to match the other, as with `$float()` or `$to()`.",
      "A layer's input must match its parameters, which are float32 by default."
    ),
  "^result type \\w+ can't be cast to the desired output type" =
    "A tensor keeps its dtype when changed in place. Convert it first, or leave out the `_`.",
  "^expected scalar type \\w+ but found \\w+$" =
    "Convert the tensor that has the wrong dtype with `$to(dtype = )`.",
  "\" not implemented for '(Long|Int|Short|Char|Byte|Half|BFloat16|Float8\\w+)'$" =
    "This operation does not take that dtype. Convert with `$float()`, or give a floating `dtype`.",
  "\" not implemented for '(Bool|UInt\\d+)'$" =
    "This operation does not take that dtype. Convert the tensor with `$long()` or `$float()`.",
  "\" not implemented for '(Float|Double)'$" =
    "This operation does not take that dtype. If it is for integers, convert with `$long()`.",
  "\" not implemented for 'Complex\\w+'$" =
    "This operation does not take that dtype. Use `torch_real()` or `torch_abs()` of the tensor.",
  "^(Subtraction|Negation), the `-` operator, .* is not supported\\.$" =
    "Convert with `$long()` to compute with 0 and 1. For logic, use `!` or `torch_logical_xor()`."
)

with_common_remedy <- function(message) {
  applies <- vapply(names(common_remedies), grepl, NA, message, perl = TRUE)
  if (!any(applies)) {
    return(message)
  }
  paste0(sub("\\.$", "", message), ". ", common_remedies[applies][[1L]])
}

raise_native <- function(kind, message, from_lantern) {
  if (kind == distributed_error_kind) distributed_error(message)
  classes <- if (kind %in% seq_along(native_error_classes)) native_error_classes[[kind]]
  if (from_lantern && startsWith(message, "a forked process cannot")) fork_error()
  if (from_lantern && startsWith(message, "the GPU has failed: ")) gpu_failure_error(message)
  message <- as_valid_text(message)
  # What anomaly detection has added is R's already.
  parts <- strsplit(message, forward_call_mark, fixed = TRUE)[[1L]]
  message <- c(parts, "")[[1L]]
  if (from_lantern) {
    message <- with_common_remedy(in_r_terms(message, unshifted_slots(user_frame())))
  }
  remedy <- switch(c(classes, "")[[1L]],
    torch_memory_error = {
      message <- paste0("Not enough memory: ", sub("\\.$", "", message))
      ". Use smaller tensors or batches, or `rm()` those that you no longer need."
    },
    torch_device_error = {
      message <- paste0("Cannot use that `device`: ", message)
      ". Use \"cpu\", or test for a GPU with `cuda_is_available()`."
    },
    # The check is content with one GPU that works, and another may be of a different kind.
    if (grepl("no kernel image is available", message, fixed = TRUE)) {
      "\nThis libtorch has no code for that GPU. `torch_sitrep()` lists both."
    }
  )
  raise_error(
    classes %||% "runtime_error", with_users_names(message), remedy,
    forward_calls_note(parts[-1L])
  )
}

# The slots that the function which the user called counts from 0, as libtorch does. Functions that
# are written by hand have none.
unshifted_slots <- function(frame) {
  called <- sys.function(frame)
  name <- if (is_entry_stub(called)) body(called)[[3L]] else ""
  if (name == "jit_ops$call") {
    return(position_slots)
  }
  is_by_name <- name == "call_torch_function"
  if (is_by_name) name <- sys.frame(frame)$name
  binding <- if (nzchar(name)) operator_binding(name)
  arguments <- if (!is.null(binding)) {
    setdiff(binding$arguments, names(binding$roles))
  } else if (is_by_name) {
    unshifted_parameters(sub("^torch_", "", name))
  }
  synonyms <- c(dimension = "dim", axis = "dim", indices = "index")
  c(arguments, synonyms[intersect(arguments, names(synonyms))])
}

gpu_failure_error <- function(message) {
  runtime_error(
    "The GPU has failed, and cannot be used again until you restart R (",
    sub("^the GPU has failed: ", "", message), "). Its tensors are lost, but those on the CPU can ",
    "still be saved. The cause may be an earlier call, such as a bad index in TorchScript: run ",
    "the same code on the CPU to find it.",
    class = c("torch_gpu_failure", "torch_device_error")
  )
}

# Schemas say `self` where the functions of nnf_ and the layers say `input`.
with_users_names <- function(message) {
  arguments <- names(formals(sys.function(user_frame())))
  if ("self" %in% arguments || !"input" %in% arguments) {
    return(message)
  }
  sub("`self`", "`input`", message, fixed = TRUE)
}

warn_native <- function(message) {
  # Layers flatten their weights by themselves wherever that can be done, so this asks in vain.
  if (!startsWith(message, "RNN module weights are not part")) {
    raise_warning(in_r_terms(as_valid_text(message), unshifted_slots(user_frame())))
  }
}

as_valid_text <- function(message) iconv(message, "UTF-8", "UTF-8", sub = "?")

warn_of_truncated_size <- function(argument, size) {
  raise_warning(
    "`", argument, "` has the fraction ", format(size, digits = 17L), ", which is cut to ",
    format(trunc(size), scientific = FALSE), ". Use `%/%` or `round()` to say which size you mean."
  )
}
