#' @rdname torch_flatten
#' @export
torch_flatten <- function(self, dims, start_dim = 1L, end_dim = -1L, out_dim) {
  flatten_dims(self, dims, start_dim, end_dim, out_dim, has_start = !missing(start_dim))
}

tensor_method("flatten", function(dims, start_dim = 1L, end_dim = -1L, out_dim) {
  flatten_dims(self, dims, start_dim, end_dim, out_dim, has_start = !missing(start_dim))
})

flatten_dims <- function(self, dims, start_dim, end_dim, out_dim, has_start) {
  if (!missing(dims)) {
    if (is.character(dims)) {
      if (missing(out_dim)) value_error("Give `out_dim`, the name of the merged dimension.")
      return(aten("flatten.DimnameList", self, dims, out_dim))
    }
    if (length(dims) != 1L || (has_start && !isTRUE(end_dim == -1L))) {
      value_error("`dims` takes dimension names. Give numbers as `start_dim` and `end_dim`.")
    }
    if (has_start) end_dim <- start_dim
    start_dim <- dims
  }
  start_dim <- dims_from_1_based(start_dim, "start_dim")
  end_dim <- dims_from_1_based(end_dim, "end_dim")
  if (missing(out_dim)) {
    aten("flatten.using_ints", self, start_dim, end_dim)
  } else {
    aten("flatten", self, start_dim = start_dim, end_dim = end_dim, out_dim = out_dim)
  }
}

# The API fixes the default of `dims` at PyTorch's 0-based value, so it is never used.
#' @rdname torch_flip
#' @export
torch_rot90 <- function(self, k = 1L, dims = c(0, 1)) {
  aten("rot90", self, k, if (missing(dims)) 0:1 else dims_from_1_based(dims, "dims"))
}

tensor_method("rot90", function(k = 1L, dims = c(0, 1)) {
  torch_rot90(self, k, if (missing(dims)) 1:2 else dims)
})

#' @rdname torch_unsqueeze
#' @export
torch_atleast_1d <- function(self) aten("atleast_1d", self)

#' @rdname torch_unsqueeze
#' @export
torch_atleast_2d <- function(self) aten("atleast_2d", self)

#' @rdname torch_unsqueeze
#' @export
torch_atleast_3d <- function(self) aten("atleast_3d", self)

#' @rdname torch_tile
#' @export
torch_repeat_interleave <- function(self, repeats, dim = NULL, output_size = NULL) {
  # As doubles, the counts would become a floating tensor.
  if (is.double(repeats) && length(repeats) != 1L) {
    if (!rlang::is_integerish(repeats, finite = TRUE)) {
      wrong_value(repeats, "repeats", "made of whole numbers")
    }
    repeats <- as.integer(repeats)
  }
  if (missing(self)) {
    return(aten("repeat_interleave.Tensor", repeats, output_size = output_size))
  }
  dim <- from_1_based(dim, "dim")
  aten("repeat_interleave", self = self, repeats = repeats, dim = dim, output_size = output_size)
}

tensor_method("repeat_interleave", function(repeats, dim = NULL, output_size = NULL) {
  torch_repeat_interleave(self, repeats, dim, output_size)
})

tensor_method("rename", function(...) aten("rename", self, new_dim_names(self, list(...))))

tensor_method("rename_", function(...) aten("rename_", self, new_dim_names(self, list(...))))

# `changes` holds `old = "new"` pairs, or a name for every dimension, or NULL to drop the names.
new_dim_names <- function(tensor, changes) {
  check_named_tensors()
  if (length(changes) == 0L || identical(changes, list(NULL))) {
    return(NULL)
  }
  is_unnamed <- vapply(changes, function(name) is.null(name) || identical(name, NA), NA)
  changes <- unlist(replace(changes, is_unnamed, NA_character_))
  if (!is.character(changes)) wrong_type(changes, "...", "dimension names or NULL")
  if (is.null(names(changes))) {
    return(changes)
  }
  current <- tensor$names
  positions <- match(names(changes), current)
  if (anyNA(positions)) {
    value_error(
      "The tensor has no dimension named \"", names(changes)[is.na(positions)][[1L]], "\". ",
      "Give `old = \"new\"` pairs with names from `$names`, or one name for every dimension."
    )
  }
  replace(current, positions, changes)
}
