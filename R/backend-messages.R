# libtorch's messages in R's terms: no Python, no C++ frames and no links.

in_r_terms <- function(message, unshifted) {
  message <- replace_all(message, cpp_traces)
  # These quote the user's own code.
  if (any(startsWith(message, c("`source` is not valid", "The trace froze ")))) {
    return(message)
  }
  if (startsWith(message, "The following operation failed in the TorchScript interpreter")) {
    return(script_failure(message))
  }
  renumbered(without_foreign_advice(in_r_syntax(replace_all(message, rewordings))), unshifted)
}

# Of the traceback, only the line of a source from `jit_compile()` means anything to the user.
script_failure <- function(message) {
  found <- regexec("(?s)^(.*?)\n[\\w.]+: (.*?)\\s*$", message, perl = TRUE)
  parts <- regmatches(message, found)[[1L]]
  traceback <- parts[2L]
  has_line <- grepl("File \"<string>\", line", traceback, fixed = TRUE)
  line <- if (has_line) sub("(?s).*\"<string>\",( line \\d+).*", " at\\1", traceback, perl = TRUE)
  cause <- if (length(parts) > 0L) paste0(": ", in_r_terms(parts[[3L]], position_slots))
  paste0("TorchScript failed", line, cause)
}

cpp_traces <- c(
  "(?s)\\s*(Exception raised from|\\(Triggered internally at|C\\+\\+ CapturedTraceback).*" = "",
  "(?m)^.*INTERNAL ASSERT FAILED at .*?please report a bug to PyTorch\\. ?" =
    "libtorch cannot do this with these arguments. ",
  "\\[enforce fail at \\S+\\] .*?\\. |(?<!\\S)\\S+\\.(cpp|cc|cuh?|h)\"?:\\d+:? ?" = ""
)

# These count from 0, as they come before the renumbering.
rewordings <- c(
  "(?s)(with arguments from the '\\w+' backend)\\. This could be.*" =
    "\\1. Try a dense tensor on the CPU.",
  "(?s)^aten::(\\w+)\\S*: attempted to run this operator with Meta tensors.*" =
    "`\\1` cannot run on the meta device, where a tensor has a shape but no values. Use the CPU.",
  "(Dimension|start) out of range \\(.*\\[(-?\\d+), (\\d+)\\], but got (-?\\d+)\\)" =
    "\\1 \\4 is out of range: it must be from 0 to \\3, or from \\2 to -1 to count from the end.",
  "^(Dimension -?\\d+) out of range\\. Expecting 0 <= dim < (\\d+)" =
    "\\1 is out of range for a tensor with \\2 dimensions",
  "^Invalid range to narrow\\..* range\\(0, (\\d+)\\)" =
    "`start` and `length` must stay within the size of the dimension, which is \\1",
  "INDICES element is out of DATA bounds, id=(-?\\d+) axis_dim=(\\d+)" =
    "index \\1 is out of bounds for a dimension with size \\2",
  "^index out of range in self$" =
    "An index is out of range for the dimension that it indexes, where the first is 0.",
  "^(Target -?\\d+ is out of bounds)\\.$" = "\\1: the first class is 0.",
  "^Expected a strictly positive integer for 'ind', but got" = "`ind` must be at least 1, not",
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
  "(?s)^\\s*Unknown builtin op: (\\S+)\\.\\s.*" =
    "The operator `\\1` is unknown. If a library defines it, call `torch_load_library()` first.",
  "(?s)^vmap: called random operation while in randomness error mode.*" = paste(
    "Random numbers inside `torch_vmap()` or `torch_jacfwd()` need `randomness = \"different\"`,",
    "or `\"same\"` for all samples. For a model with dropout, `$eval()` turns it off."
  ),
  "(?s)^vmap: (We do not support batching operators|Attempted to vmap over `mask`).*" = paste(
    "Inside `torch_vmap()`, a result cannot have a shape that depends on values.",
    "Use `torch_where()` or multiply by the mask."
  ),
  "(?s)^vmap: (inplace arithmetic|\\S+)\\(self, \\*extra_args\\) is not possible.*" = paste(
    "Inside `torch_vmap()`, a sample's values cannot be written into a tensor that all share.",
    "Make that tensor from a sample, as with `x$new_zeros()`."
  ),
  "(?s)^vmap: It looks like you're .*" = paste(
    "Inside `torch_vmap()`, this needs one number, but the tensor has one for each sample.",
    "Compute with tensors, or loop over the samples."
  ),
  "(?s)^(Batching rule not implemented for|vmap: we do not yet support) aten::(\\w+).*" =
    "`\\2` cannot run inside `torch_vmap()`. Loop over the samples for that part.",
  "(?s)^During a grad \\(vjp, jvp, grad, etc\\) transform.*?\\(aten::(\\w+).*" = paste(
    "Inside a function that is being differentiated, `\\1` cannot change a tensor from outside.",
    "Change a `$clone()`, or make the tensor an argument."
  ),
  "(?s)^Trying to use forward AD with (?:aten::)?(\\w+) that does not support it.*" =
    "`\\1` has no forward derivative. Use `torch_jacrev()`, `torch_vjp()` or `torch_grad()`.",
  "^Cannot access (data pointer of Tensor that doesn't have storage|storage of \\w+)$" =
    "This needs a tensor's memory, which a sparse one lacks, as does any in a function transform.",
  "^derivative for aten::(special_\\w+) is not implemented" = paste(
    "`torch_\\1()` has no derivative, so no gradient can pass through it.",
    "To take its result for a constant, `$detach()` its input."
  ),
  "^.*linalg\\.ldl_factor(_ex)?: Unknown error code.*" = paste(
    "`A` is singular, or holds a singular matrix.",
    "`linalg_ldl_factor_ex()` gives a status for each matrix in place of this error."
  ),
  "^ZeroDivisionError$" =
    "An integer cannot be divided by zero. Convert it to a floating dtype to get Inf or NaN.",
  "^Function '(?:.*::)?(\\w+)>?' returned nan values in its (\\d+)th output" =
    "\\1 gave NaN as the gradient of its input \\2",
  "torch\\.autograd\\.set_detect_anomaly\\(True\\)" = "with_detect_anomaly()",
  " Hint: the backtrace further above.*" = "",
  "(?s)^(torch\\.\\w+) is deprecated in favor of (torch\\.linalg\\.\\w+?)(and)? .*" =
    "\\1 is deprecated. Use \\2, and mind its other arguments.",
  "(?s)^Integer division with addcdiv.*" =
    "addcdiv cannot divide integers. Convert `tensor1` or `tensor2` to a floating dtype.",
  "^((Subtraction|Negation), the `-` operator, .*? is not supported\\.) .*" = "\\1",
  "Please drop names via .*" = "Drop the names first, with `$rename(NULL)`.",
  "(?s)\nYou could try the following options:.*" = " Make a new tensor of that size.",
  "(?s)^(Can't detach views in-place)\\..*" = "\\1. Use `$detach()`.",
  "(?s)(the same dtype)\\. Mismatch in dtype: .*(dtype of \\w+) and .*( \\w+)\\.$" =
    "\\1, but the gradient has a \\2 and the output\\3.",
  "(?s)(is not allowed on a Tensor created from) \\.data.*" =
    "\\1 `$detach()`. Change the tensor itself, inside `with_no_grad()`.",
  "^`[0 <=]*(crow_indices|ccol_indices).*` is not satisfied" =
    "`\\1` must rise from 0 to the number of values, by no more at a time than a slice can hold",
  "^`[0 <=]*(row_indices|col_indices).*` is not satisfied" =
    "`\\1` must count from 0, stay below the size, and rise within each compressed slice",
  "Expected self to satisfy the requirement prod\\(.*\\[(ind|other\\.ndim):\\].*, but got" =
    "The sizes of the dimensions on each side of `\\1` must have one product, but",
  "^Expected ([\\w <>=!&|+*-]+) to be true, but got false\\.  \\(Could this.*" =
    "libtorch cannot do this with these arguments: its check `\\1` failed.",
  "^Expected .* to be true, but got false\\.  \\(Could this.*" =
    "libtorch cannot do this with these arguments.",
  " This also applies to advanced indexing.*" = "",
  "^(i?stft)\\(.*?\\) ?: " = "\\1(): ",
  # Each of these numbers is another than the message says, or belongs to a function in C++.
  " and non-batch dimension \\d+ has length zero!" = ".",
  "Argument #\\d+( \\(\\w+\\))?: " = "",
  "argument #\\d+ '(\\w+)'" = "`\\1`",
  "(\\d)(of the differentiated|has size)" = "\\1 \\2"
)

python_idioms <- c(
  # Not a string, nor a setting such as `expandable_segments:True`.
  "(?<!['\":])\\b(True|False)\\b" = "\\U\\1",
  "\\bNone(?=(, (None|'\\w+'))*\\])" = "NA",
  "(?<!['\"])\\bNone\\b" = "NULL",
  "(?<=\\w)=(?=TRUE|FALSE|NULL)" = " = ",
  "\\blen\\(" = "length(",
  "\\b(c10|at)::" = "",
  "\\.(shape|size|sizes\\(\\))\\[(-?\\d+|dim)\\]" = ".size(\\2)",
  "(\\w+)\\.shape\\[:(-\\d+)\\]" = "head(\\1$shape, \\2)",
  "(?<![\\w.])(torch\\.)?Tensor\\.(?=[a-z]|[HT]\\b)" = "$",
  "::\\S+(*SKIP)(*FAIL)|\\.(shape|n?dim|grad|dtype|device|layout|m?[HT])\\b" = "$\\1"
)

# The longest prefix comes first.
python_modules <- c(
  "torch.nn.functional." = "nnf_", "torch.linalg." = "linalg_", "torch.autograd." = "autograd_",
  "torch.fft." = "torch_fft_", "torch." = "torch_", "linalg." = "linalg_", "autograd." = "autograd_"
)

# Functions and methods are renamed only if R has them too.
in_r_syntax <- function(message) {
  functions <- "(?<![\\w.])(torch|linalg|autograd)(\\.\\w+)+(\\(\\)?)?"
  message <- replace_matches(message, functions, function(names, at) {
    vapply(names, r_function_name, "")
  })
  # In `aten::max.dim(`, the dot begins an overload's name.
  methods <- "::\\S+(*SKIP)(*FAIL)|\\.\\w+\\("
  replace_matches(replace_all(message, python_idioms), methods, function(calls, at) {
    ifelse(gsub("[.(]", "", calls) %in% names(tensor_methods), chartr(".", "$", calls), calls)
  })
}

r_function_name <- function(python) {
  module <- names(python_modules)[startsWith(python, names(python_modules))][[1L]]
  name <- paste0(python_modules[[module]], sub("\\(.*", "", substring(python, nchar(module) + 1L)))
  if (is.null(getNamespaceInfo(package_env, "exports")[[name]])) {
    return(python)
  }
  paste0(name, if (endsWith(python, "(")) "(" else "()")
}

pointer_elsewhere <-
  "(?i:https?://|github|fburl|report a bug|(file|open|report) (an?|the) (issue|feature))"

foreign_advice <- paste0(pointer_elsewhere, "|\\b[Pp]ython\\b|\\.py\\b|>>>|(?<![\\w.])torch\\.\\w")

# The first sentence gives the cause, and always stays.
without_foreign_advice <- function(message) {
  ends <- "(?<=[.!?])(?= +[^ ]|[A-Z][a-z])|(?=\n)"
  sentences <- strsplit(gsub(ends, "\r", message, perl = TRUE), "\r", fixed = TRUE)[[1L]]
  is_kept <- seq_along(sentences) == 1L | !grepl(foreign_advice, sentences, perl = TRUE)
  message <- paste(sentences[is_kept], collapse = "")
  pointer <- paste0(",? \\(?(please |see )*", pointer_elsewhere, ".*")
  message <- sub(pointer, ".", message, perl = TRUE)
  trimws(gsub("(?<![\\w.])(torch|linalg)\\.(\\w+\\.)*(?=\\w)", "", message, perl = TRUE))
}
