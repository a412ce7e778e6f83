# Tells the binding which ATen operator stands behind a generated function or method.

#' Rules that all tensor operations share
#'
#' @description
#' Functions such as [torch_add()], [torch_sum()] and [torch_sort()] are called operators. This page
#' gives the rules that they share: how they count, how they combine tensors of different shapes and
#' dtypes, and how they give their results.
#'
#' Most operators are also methods of a tensor, so `torch_sum(x, dim = 1)` is the same as
#' `x$sum(dim = 1)`. The help pages call that first tensor `self`. [tensor_methods] lists the
#' methods.
#'
#' A tensor's *shape* is what `dim()` gives. The help pages write it as `(2, 3)` or "2 by 3". Its
#' [dtype][torch_dtype] is the type of its elements. A tensor prints float32 as `Float`, float64 as
#' `Double` and int64 as `Long`. The dtype bool holds logicals, which print as 1 and 0.
#'
#' The computing is done by libtorch, the library that PyTorch uses too. So an operator computes
#' what the PyTorch operator of the same name does, unless its page says otherwise.
#'
#' @section Counting from 1:
#' Dimensions and positions count from 1, as in R. That holds for arguments, such as `dim` and
#' `index`, and for results, such as those of [torch_argmax()]. Giving 0 is an error.
#'
#' A negative dimension counts from the end, so -1 is the last. Some functions take a negative
#' position in the same way. In R a negative position means "leave this one out", but here it never
#' does.
#'
#' A few positions and dimensions count from 0 instead, and their pages say so:
#'
#' * the results of [torch_searchsorted()] and [torch_bucketize()], where 0 means "before the
#'   first";
#' * `dimension` in `$unfold()`;
#' * `start` in `$slice()` and [torch_slice_scatter()];
#' * `axis` in [torch_quantize_per_channel()], and the result of `$q_per_channel_axis()`;
#' * the result of [contrib_sort_vertices()], and that of [torch_repeat_interleave()] without
#'   `self`;
#' * the result of [torch_randperm()], and the points at which [torch_tensor_split()] cuts;
#' * `path` in [torch_einsum()];
#' * offsets into a tensor's storage, as in [torch_as_strided()];
#' * the indices of the compressed sparse layouts, as in [torch_sparse_csr_tensor()].
#'
#' @section Broadcasting:
#' Operators that work element by element can combine tensors of different shapes. They do not
#' recycle as R does, but *broadcast*:
#'
#' 1. The shapes are lined up at their last dimension.
#' 2. A shape with fewer dimensions gets dimensions of size 1 in front.
#' 3. A dimension of size 1 is repeated to match the other tensor. Any other difference in size is
#'    an error.
#'
#' | One shape | The other | The result | What happens |
#' |---|---|---|---|
#' | 2 by 3 | 3 | 2 by 3 | The vector is used for each row. |
#' | 2 by 3 | 2 by 1 | 2 by 3 | The column is used for each column. |
#' | 2 by 1 | 3 | 2 by 3 | Each element of one meets each element of the other. |
#' | 2 by 3 | 2 | An error | The last sizes, 3 and 2, differ. |
#'
#' So a vector runs along the rows of a matrix, where in R it would run down the columns. To make it
#' a column, use `$unsqueeze(2)`.
#'
#' Take care with the third case. A column of `n` predictions minus a vector of `n` targets gives an
#' `n` by `n` matrix, and no error.
#'
#' @section The dtype of a result:
#' Tensors of different dtypes are first converted to their *common dtype*. The kinds of dtype are,
#' from low to high: bool, integer, floating and complex.
#'
#' * Between two kinds, the higher wins. So int64 and float32 give float32.
#' * Within a kind, the result is the smallest dtype that holds both. So float32 and float64 give
#'   float64, and uint8 and int8 give int16.
#' * A tensor with no dimensions, such as the result of `x$sum()`, counts only if it is of a higher
#'   kind than the tensors that have dimensions.
#'
#' [torch_result_type()] tells you the common dtype of two tensors. Some operators do not convert,
#' and need tensors of one dtype. Matrix products are among them. Convert with `$to(dtype = )`
#' first.
#'
#' Functions whose results are fractions, such as [torch_div()], [torch_sqrt()] and [torch_exp()],
#' turn integers into the default floating dtype. The help pages call it float32, which it is unless
#' you change it with [torch_set_default_dtype()]. Comparisons give bool.
#'
#' An integer result that is too large for its dtype wraps around, with no warning. In uint8, 250
#' plus 10 is 4.
#'
#' @section R values in place of tensors:
#' An R number, vector or array can stand for a tensor. For an optional tensor, `NULL` or `list()`
#' means that there is none.
#'
#' * Beside a floating tensor, R's numbers take the dtype of that tensor. So they neither widen a
#'   float32 tensor nor lose digits beside a float64 one.
#' * Beside an integer tensor, one R integer such as `2L` takes the dtype of that tensor. A vector
#'   of several counts as int64.
#' * R's `2` is a double. In `+`, `-`, `*` and `^`, it turns an integer tensor into float32, which
#'   has only about 7 digits. Write `2L` to keep integers.
#' * Remainders, rounded division, [torch_clamp()], [torch_maximum()], [torch_where()] and their
#'   like keep an integer tensor integer with any whole number, `2` as well as `2L`. Comparisons of
#'   integers with R's numbers are exact.
#' * So does a whole constant, such as `alpha` in [torch_add()] or `value` in [torch_addcmul()]. A
#'   fraction there makes the result float32, and is an error in place.
#' * With no tensor beside them, doubles become float32, integers int64 and logicals bool, as in
#'   [torch_tensor()].
#'
#' Tensors have no `NA`. It becomes `NaN` beside a floating tensor, and an integer tensor cannot
#' hold it.
#'
#' @section Changing a tensor in place:
#' Most operators leave their arguments as they are. One whose name ends in `_`, such as `$add_()`,
#' writes its result into its first tensor and returns that tensor. This saves memory, but has
#' consequences:
#'
#' * `y <- x` does not copy a tensor, so a change to `x` shows in `y` too. It also shows in every
#'   *view*, which is a tensor that shares the memory of `x`, such as `x[1, ]` or `x$t()`. Use
#'   `x$clone()` for a copy of your own.
#' * In arithmetic, the tensor keeps its shape and its dtype. So the other arguments must broadcast
#'   to its shape, and `$sqrt_()` on an integer tensor is an error.
#' * A tensor that you made with `requires_grad = TRUE`, such as a model's parameter, can be changed
#'   in place only inside [with_no_grad()]. And `$backward()` is an error if a tensor that it needs
#'   has been changed since it was used.
#'
#' @section Several results:
#' An operator with several results gives them as a list without names, in the order that its help
#' page states. Values come before their positions. Take them out with `[[1]]` and `[[2]]`.
#'
#' A few lists do have names, such as those of [linalg_lstsq()], [linalg_cholesky_ex()] and
#' [linalg_inv_ex()].
#'
#' @section Arguments that need a recent libtorch:
#' A few matrix products have the argument `out_dtype`. It needs libtorch 2.8 or later.
#'
#' @examplesIf torch_is_installed()
#' x <- torch_tensor(rbind(c(3, 9, 4), c(8, 1, 2)))
#'
#' # Dimension 2 is the last, and the positions count from 1
#' torch_argmax(x, dim = 2)
#' x$argmax(dim = -1)
#' try(x$argmax(dim = 0))
#'
#' # Broadcasting: a number for each column, and then one for each row
#' x + torch_tensor(c(10, 20, 30))
#' by_row <- torch_tensor(c(100, 200))
#' try(x + by_row)
#' x + by_row$unsqueeze(2)
#'
#' # The dtype of a result
#' counts <- torch_tensor(1:3)
#' (counts * 2L)$dtype
#' (counts * 2)$dtype
#' (counts %% 2)$dtype
#' (x + x$double())$dtype
#'
#' # Several results: the sorted values, and where each came from
#' sorted <- torch_sort(x, dim = 2)
#' sorted[[1]]
#' sorted[[2]]
#'
#' # A change in place reaches every name for the tensor, but not a clone
#' same <- x
#' copy <- x$clone()
#' x$mul_(10)
#' same
#' copy
#' @seealso [tensor_methods] for all the methods, [tensor_indexing] for `[`, [tensor_generics] for
#'   base R's functions on tensors, and `vignette("tensors", package = "torch")` for a tour.
#' @concept arithmetic
#' @name torch_operators
NULL

operator_descriptions <- new.env(parent = emptyenv())

# `renamed` maps a formal to the schema's name for it, where the two differ.
describe_operator <- function(names, operator, roles = character(), results = integer(),
                              renamed = character()) {
  description <- list(operator = operator, roles = roles, results = results, renamed = renamed)
  for (name in names) operator_descriptions[[name]] <- description
}

# `name` is "torch_sum" or "$sum". NULL if it is not a generated function or method.
operator_binding <- function(name) {
  description <- operator_descriptions[[name]]
  if (is.null(description)) {
    return(NULL)
  }
  formals <- if (startsWith(name, "$")) {
    c(alist(self = ), formals(tensor_methods[[substring(name, 2L)]])) # nolint: spaces_inside.
  } else {
    as.list(formals(package_env[[name]]))
  }
  arguments <- stats::setNames(names(formals), names(formals))
  arguments[names(description$renamed)] <- description$renamed
  has_default <- !vapply(formals, function(default) is.name(default) && !nzchar(default), NA)
  list(
    operator = description$operator, arguments = arguments,
    defaults = lapply(formals[has_default], eval, package_env),
    roles = description$roles, results = description$results
  )
}

# Called from C the first time that a name is used: R code, or an operator's description.
resolve_entry <- function(name) {
  if (!is.null(entry_points[[name]])) {
    return(entry_code(name))
  }
  operator_binding(name) %||% unknown_entry_error(name)
}

# Dimension names have no base to change.
dims_from_1_based <- function(dims, arg) {
  if (is.list(dims)) dims <- unlist(dims) %||% integer()
  if (is.character(dims)) dims else from_1_based(dims, arg)
}
