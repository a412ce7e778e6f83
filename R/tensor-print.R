#' @export
print.torch_tensor <- function(x, n = 30, ..., digits = NULL) {
  check_whole_number(n, min = -1)
  if (!is.null(digits)) check_whole_number(digits, min = 1, max = 22)
  # At R's default, tensors keep libtorch's four decimals.
  if (is.null(digits) && getOption("digits") != 7L) digits <- max(getOption("digits"), 1L)
  only_checks_values()
  samples <- if (!is_undefined_tensor(x)) all_samples(x)
  if (is.null(samples) || samples$ndim == x$ndim) {
    cat("torch_tensor", tensor_lines(x, n, digits), sep = "\n")
  } else {
    note <- paste0("[ in torch_vmap(), where each sample has shape {", shape_text(x, ","), "} ]")
    cat("torch_tensor", tensor_lines(samples, n, digits), note, sep = "\n")
  }
  invisible(x)
}

tensor_method("print", function(n = 30, digits = NULL) print(self, n = n, digits = digits))

tensor_lines <- function(x, n, digits) {
  if (is_undefined_tensor(x)) {
    return("[ Tensor (undefined) ]")
  }
  if (x$device$type == "meta") {
    return(c("...", paste0(type_footer(x), autograd_note(x))))
  }
  is_plain <- layout_name(x) == "strided" && !x$is_quantized()
  lines <- if (is_plain) {
    value_lines(x, n, digits)
  } else if (startsWith(layout_name(x), "sparse")) {
    sparse_lines(x, n, digits)
  } else {
    rendered(x)
  }
  footer <- if (is_plain) type_footer(x) else lines[[length(lines)]]
  lines <- lines[-length(lines)]
  if (n >= 0 && length(lines) > n) {
    lines <- c(lines[seq_len(n)], "... [the output was truncated (use n=-1 to disable)]")
  }
  c(lines, paste0(footer, autograd_note(x)))
}

rendered <- function(x) {
  # libtorch 2.6 leaves out the line break after a heading.
  text <- gsub("(Columns \\d+ to \\d+)(?=[ -])", "\\1\n", tensor_fact(x, "text"), perl = TRUE)
  strsplit(text, "\n", fixed = TRUE)[[1L]]
}

# The last line is a footer. libtorch cannot print the compressed layouts, and for COO it would
# format every value and count positions from 0.
sparse_lines <- function(x, n, digits) {
  layout <- layout_name(x)
  stored <- aten("detach", x)
  part <- function(name, tensor = aten(name, stored)) {
    c(paste0(name, ":"), tensor_lines(tensor, n, digits))
  }
  if (layout == "sparse_coo") {
    return(c(
      paste0("[ Sparse", type_name(x), "{}"),
      part("indices", to_1_based(aten("_indices", stored))),
      part("values", aten("_values", stored)),
      "size:", paste0("[", shape_text(x, ", "), "]"), "]"
    ))
  }
  indices <- switch(layout,
    sparse_csr = , sparse_bsr = c("crow_indices", "col_indices"),
    c("ccol_indices", "row_indices")
  )
  c(unlist(lapply(c(indices, "values"), part)), paste0(type_footer(x), "[ ", layout, " ]"))
}

# The last line stands for the footer.
value_lines <- function(x, n, digits) {
  shown <- aten("detach", x)
  if (x$has_names()) shown <- aten("rename", shown, NULL)
  if (n >= 0) shown <- leading_part(shown, n + 1)
  if (aten("is_complex", x)) {
    # libtorch would print only the real part.
    return(c(utils::capture.output(print(as_array(shown), digits = digits %||% 5L)), ""))
  }
  if (is_inexact(x) && !is.null(digits)) {
    return(c(cell_lines(format(as_array(shown), digits = digits), shown$shape), ""))
  }
  lines <- rendered(shown)
  if (is_inexact(x) || !any(grepl("\\de\\+", lines))) {
    return(lines)
  }
  # libtorch has rounded large integers.
  c(cell_lines(format(as.character(shown), justify = "right"), shown$shape), "")
}

# Strings of one width, in R's order, laid out as libtorch lays out numbers.
cell_lines <- function(cells, shape) {
  rank <- length(shape)
  if (length(cells) == 0L) {
    return(character())
  }
  if (rank < 2L) {
    return(paste0(if (rank == 1L) " ", cells))
  }
  if (rank == 2L) {
    return(matrix_lines(array(cells, shape)))
  }
  leading <- shape[seq_len(rank - 2L)]
  slices <- matrix(cells, prod(leading))
  unlist(lapply(seq_len(prod(leading)), function(i) {
    heading <- paste0("(", paste(arrayInd(i, leading), collapse = ","), ",.,.) = ")
    slice <- matrix(slices[i, ], ncol = shape[[rank]])
    c(if (i > 1L) "", heading, paste0(" ", matrix_lines(slice)))
  }))
}

matrix_lines <- function(cells) {
  columns <- seq_len(ncol(cells))
  blocks <- split(columns, (columns - 1L) %/% max(80L %/% (nchar(cells[[1L]]) + 2L), 1L))
  unlist(use.names = FALSE, lapply(blocks, function(block) {
    c(
      if (block[[1L]] > 1L) "",
      if (length(blocks) > 1L) paste("Columns", block[[1L]], "to", max(block)),
      paste0(" ", apply(cells[, block, drop = FALSE], 1L, paste, collapse = "  "))
    )
  }))
}

# Enough of a large tensor to fill `lines` lines, so that the rest is never formatted.
leading_part <- function(x, lines) {
  if (x$numel() <= 1e4) {
    return(x)
  }
  rank <- x$ndim
  rows <- lines
  for (dim in rev(seq_len(rank))) {
    # Wide matrices print in blocks of at most 40 columns.
    is_columns <- dim == rank && rank > 1L
    kept <- min(x$size(dim), if (is_columns) 40 * lines else rows)
    x <- aten("narrow", x, dim - 1L, 0L, kept)
    if (!is_columns) rows <- ceiling(rows / kept)
  }
  x
}

type_footer <- function(x) paste0("[ ", type_name(x), "{", shape_text(x, ","), "} ]")

type_name <- function(x) {
  device <- if (x$device$type == "meta") "Meta" else toupper(x$device$type)
  paste0(device, as.character(x$dtype), "Type")
}

shape_text <- function(x, separator) {
  paste(format(x$shape, scientific = FALSE, trim = TRUE), collapse = separator)
}

autograd_note <- function(x) {
  if (!is.null(x$grad_fn)) {
    paste0("[ grad_fn = <", x$grad_fn$name, "> ]")
  } else if (x$requires_grad) {
    "[ requires_grad = TRUE ]"
  }
}

# RStudio labels any tensor with a bare format(), which therefore must read no values.
#' @export
format.torch_tensor <- function(x, ...) {
  if (.Call(ffi_tensor_is_dead, x)) {
    return(if (.Call(ffi_tensor_is_freed, x)) "Tensor (freed)" else "Tensor (lost)")
  }
  if (is_undefined_tensor(x)) {
    return("Tensor (undefined)")
  }
  if (...length() > 0L) {
    return(with_classed_errors(format(r_values(x), ...)))
  }
  traceable(dtype_and_shape)(x)
}

dtype_and_shape <- function(x) {
  paste0(as.character(x$dtype), " [", toString(sprintf("1:%.0f", as.numeric(x$shape))), "]")
}

#' @exportS3Method utils::str torch_tensor
str.torch_tensor <- function(object, ...) {
  cat(example_value(format(object)), "\n", sep = "")
  invisible()
}
