#' Sparse tensors to and from the Matrix package
#'
#' @description
#' * `torch_sparse_from_matrix()` turns a matrix of the Matrix package into a sparse tensor.
#' * `torch_sparse_to_matrix()` turns a tensor into a sparse matrix of that package.
#'
#' Both copy only the stored elements. So they work on a matrix that would be too large if it were
#' dense. The Matrix package must be installed.
#'
#' @details
#' Every class of the Matrix package is accepted. A symmetric, unit triangular or diagonal matrix
#' implies some elements without storing them, and the tensor stores those too. Row and column names
#' are dropped. `NA` becomes `NaN`, as in [torch_tensor()].
#'
#' @param x A matrix of the Matrix package, or a numeric or logical matrix of base R.
#' @param layout `"coo"` for the layout of [torch_sparse_coo_tensor()], already coalesced. `"csr"`
#'   and `"csc"` give the compressed layouts of [torch_sparse_csr_tensor()].
#' @param dtype A [dtype][torch_dtype]. `NULL` is the default dtype for numbers, and bool for a
#'   logical or pattern matrix. Only `torch_float64()` keeps every digit.
#' @param device The device of the result. `NULL` is the default device.
#' @param requires_grad If `TRUE`, autograd records operations on the result.
#' @param tensor A tensor with two dimensions, of any layout and on any device. It cannot be
#'   complex.
#' @return `torch_sparse_from_matrix()` gives a sparse tensor of shape `dim(x)`.
#'   `torch_sparse_to_matrix()` gives a `dgCMatrix`, or an `lgCMatrix` for a bool tensor.
#' @examplesIf torch_is_installed() && requireNamespace("Matrix", quietly = TRUE)
#' counts <- Matrix::sparseMatrix(i = c(1, 3), j = c(2, 1), x = c(5, 7), dims = c(3, 2))
#' x <- torch_sparse_from_matrix(counts)
#'
#' # The sum of each row
#' torch_mm(x, torch_ones(2, 1))
#'
#' torch_sparse_to_matrix(x * 2)
#' @seealso [tensor_to_sparse] to convert between layouts.
#' @concept sparse and quantized tensors
#' @export
torch_sparse_from_matrix <- function(x, layout = c("coo", "csr", "csc"), dtype = NULL,
                                     device = NULL, requires_grad = FALSE) {
  layout <- check_choice(layout, c("coo", "csr", "csc"))
  check_flag(requires_grad)
  x <- as_compressed_columns(x)
  values <- if (methods::.hasSlot(x, "x")) x@x else rep(TRUE, length(x@i))
  positions <- rbind(x@i + 1L, rep.int(seq_len(ncol(x)), diff(x@p)))
  tensor <- torch_sparse_coo_tensor(torch_tensor(positions), values, dim(x), dtype, device)
  tensor <- aten("coalesce", tensor)
  if (layout != "coo") tensor <- aten(paste0("to_sparse_", layout), tensor)
  if (requires_grad) tensor$requires_grad_() else tensor
}

#' @rdname torch_sparse_from_matrix
#' @export
torch_sparse_to_matrix <- function(tensor) {
  need_matrix_package()
  shape <- shape_of_rank(tensor, 2L, "(rows, columns)")
  if (any(shape > .Machine$integer.max)) {
    wrong_shape(shape, "tensor", paste("(rows, columns), each at most", .Machine$integer.max))
  }
  if (tensor$is_complex()) {
    type_error("`tensor` is complex, which the Matrix package cannot hold. Convert each part.")
  }
  tensor <- aten("detach", tensor)$cpu()
  if (tensor$is_quantized()) tensor <- aten("dequantize", tensor)
  if (!tensor$is_sparse()) tensor <- aten("to_sparse", tensor)
  tensor <- aten("coalesce", tensor)
  positions <- as_array(aten("_indices", tensor)) + 1L
  stored <- aten("_values", tensor)
  # A tensor with one sparse dimension stores whole rows, and one with none the whole matrix.
  for (size in shape[seq_along(shape) > nrow(positions)]) {
    count <- ncol(positions)
    positions <- rbind(
      positions[, rep(seq_len(count), each = size), drop = FALSE], rep(seq_len(size), count)
    )
  }
  Matrix::sparseMatrix(
    i = positions[1L, ], j = positions[2L, ], x = matrix_values(stored), dims = shape
  )
}

need_matrix_package <- function() {
  if (!requireNamespace("Matrix", quietly = TRUE)) {
    runtime_error("This needs the Matrix package. Run `install.packages(\"Matrix\")`.")
  }
}

as_compressed_columns <- function(x) {
  need_matrix_package()
  is_plain <- is.matrix(x) && !is.object(x) && (is.numeric(x) || is.logical(x))
  if (!is_plain && !(isS4(x) && methods::is(x, "Matrix"))) {
    wrong_type(x, "x", "a matrix of the Matrix package, or a numeric or logical matrix")
  }
  # Matrix's conversions trust slots that were assigned by hand.
  problem <- if (!is_plain) methods::validObject(x, test = TRUE)
  if (is.character(problem)) value_error("`x` is not a valid matrix: ", problem[[1L]], ".")
  # In this order, a plain matrix that is nearly symmetric is not taken for a symmetric one.
  if (is_plain) x <- methods::as(x, "generalMatrix")
  methods::as(methods::as(x, "CsparseMatrix"), "generalMatrix")
}

matrix_values <- function(stored) {
  values <- as_array(aten("reshape", stored, -1L))
  if (inherits(values, "integer64")) {
    value_error("`tensor` holds integers that a double would round. Convert it with `$double()`.")
  }
  if (is.logical(values)) values else as.double(values)
}
