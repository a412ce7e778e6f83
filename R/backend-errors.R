# Native failures as R conditions, and libtorch's messages in R's terms.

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

raise_native <- function(kind, message, from_lantern) {
  if (kind == distributed_error_kind) distributed_error(message)
  classes <- if (kind %in% seq_along(native_error_classes)) native_error_classes[[kind]]
  if (from_lantern && startsWith(message, "a forked process cannot")) fork_error()
  if (from_lantern && startsWith(message, "the GPU has failed: ")) gpu_failure_error(message)
  if (from_lantern) message <- in_r_terms(message)
  remedy <- switch(c(classes, "")[[1L]],
    torch_memory_error = {
      message <- paste0("Not enough memory: ", message)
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
  raise_error(classes %||% "runtime_error", with_users_names(message), remedy)
}

fork_error <- function() {
  runtime_error(
    "A forked process cannot use a GPU or pinned memory. Use new processes, as from ",
    "`parallel::makeCluster()` or `future::multisession`, or keep to the CPU.",
    class = c("torch_fork_error", "torch_device_error")
  )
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
  if (!startsWith(message, "RNN module weights are not part")) raise_warning(in_r_terms(message))
}

# In each pattern, what follows \K is a position or dimension that libtorch counts from 0.
zero_based_numbers <- paste0(
  "(?:", paste(
    sep = "|",
    "(?:for|at|in|along|singleton|reduction|apart from) dim(?:ension)? \\K\\d+",
    "[Dd]imension specified as \\K\\d+",
    "dim \\K\\d+(?= appears multiple times)",
    "(?:tensor number|at entry|at index|at position|Batch element|access index) \\K\\d+",
    "(?:[Ii]ndex|Target):? \\K\\d+(?=,? (?:is )?out of)",
    "[Ee]lement \\K\\d+(?= of)",
    "output(?: |\\[)\\K\\d+(?= of|\\])",
    "in range of \\[-?\\d+, \\K\\d+",
    "\\], but got \\K\\d+",
    "(?:size of dim|dim[012] =|inputs dimension) \\K\\d+",
    "DATA bounds, id=\\K\\d+",
    "start \\(\\K\\d+(?=\\) \\+ length)",
    "invalid max index: \\K\\d+"
  ), ")"
)

rewordings <- c(
  "(?s)\\s*(Exception raised from|\\(Triggered internally at|C\\+\\+ CapturedTraceback).*" = "",
  "(?s)(with arguments from the '\\w+' backend)\\. This could be.*" =
    "\\1. Try a dense tensor on the CPU.",
  "(?s)^aten::(\\w+)\\S*: attempted to run this operator with Meta tensors.*" =
    "`\\1` cannot run on the meta device, where a tensor has a shape but no values. Use the CPU.",
  "(Dimension|start) out of range \\(.*\\[(-\\d+), (\\d+)\\], but got (-?\\d+)\\)" =
    "\\1 \\4 is out of range: it must be from 1 to \\3, or from \\2 to -1 to count from the end.",
  "INDICES element is out of DATA bounds, id=(-?\\d+) axis_dim=(\\d+)" =
    "index \\1 is out of bounds for a dimension with size \\2",
  "(?s)^Cannot insert a Tensor that requires grad as a constant.*" =
    "A trace cannot hold a tensor that needs gradients. Make it an argument or a parameter.",
  "(?s)^the derivative for '_cudnn_rnn_backward'.*" = paste(
    "cuDNN cannot differentiate a recurrent layer twice.",
    "Call `backends_cudnn_flags(enabled = FALSE)` before the layer runs."
  ),
  "(?s)^torch.nn.functional.binary_cross_entropy and .*" = paste(
    "Binary cross-entropy is too inexact under autocast on a GPU.",
    "Leave out the sigmoid, and use `nn_bce_with_logits_loss()`."
  ),
  "^ZeroDivisionError$" =
    "An integer cannot be divided by zero. Convert it to a floating dtype to get Inf or NaN.",
  "(cannot be identical) -?\\d+, -?\\d+" = "\\1",
  "(repeated dim in `\\w+`) \\(.*\\)" = "\\1",
  "^index out of range in self$" =
    "An index is out of range: each must be from 1 to the size of the dimension that it indexes.",
  "^(Target -?\\d+ is out of bounds)\\.$" = "\\1: classes run from 1 to the number of classes.",
  "torch\\.autograd\\.set_detect_anomaly\\(True\\)" = "with_detect_anomaly()",
  "=True\\b" = " = TRUE",
  "=False\\b" = " = FALSE",
  "\\B\\.(backward|reshape|contiguous|detach|clone|coalesce|retain_grad)\\(" = "$\\1(",
  "autograd\\.grad\\(" = "autograd_grad("
)

in_r_terms <- function(message) {
  message <- iconv(message, "UTF-8", "UTF-8", sub = "?")
  found <- gregexpr(zero_based_numbers, message, perl = TRUE)
  regmatches(message, found) <- lapply(regmatches(message, found), function(numbers) {
    sprintf("%.0f", as.numeric(numbers) + 1)
  })
  for (i in seq_along(rewordings)) {
    message <- gsub(names(rewordings)[[i]], rewordings[[i]], message, perl = TRUE)
  }
  message
}
