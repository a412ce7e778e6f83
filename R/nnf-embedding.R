#' @rdname nn_embedding
#' @export
nnf_embedding <- function(input, weight, padding_idx = NULL, max_norm = NULL, norm_type = 2,
                          scale_grad_by_freq = FALSE, sparse = FALSE) {
  weight <- as_operand(weight, input)
  row_count <- embedding_row_count(weight)
  rows <- embedding_rows(input, weight, row_count)
  padding <- (padding_row(padding_idx, row_count) %||% 0L) - 1L
  if (!is.null(max_norm)) limit_row_norms(weight, rows, max_norm, norm_type)
  aten("embedding", weight, rows, padding, scale_grad_by_freq, sparse)
}

#' @rdname nn_embedding_bag
#' @export
nnf_embedding_bag <- function(input, weight, offsets = NULL, max_norm = NULL, norm_type = 2,
                              scale_grad_by_freq = FALSE, mode = "mean", sparse = FALSE,
                              per_sample_weights = NULL, include_last_offset = FALSE,
                              padding_idx = NULL) {
  mode <- check_bag_mode(mode, scale_grad_by_freq, sparse)
  weight <- as_operand(weight, input)
  row_count <- embedding_row_count(weight)
  rows <- embedding_rows(input, weight, row_count)
  shape <- shape_of_rank(rows, 1:2, "(bags, rows in a bag), or one dimension", "input")
  if (!is.null(per_sample_weights)) {
    per_sample_weights <- check_bag_weights(per_sample_weights, shape, mode)$flatten()
  }
  include_last_offset <- check_flag(include_last_offset) && length(shape) == 1L
  offsets <- bag_offsets(offsets, rows, shape, include_last_offset)
  padding <- if (!is.null(padding_idx)) padding_row(padding_idx, row_count) - 1L
  if (!is.null(max_norm)) limit_row_norms(weight, rows, max_norm, norm_type)
  aten(
    "embedding_bag.padding_idx", weight, rows$flatten(), offsets, scale_grad_by_freq,
    match(mode, bag_modes) - 1L, sparse, per_sample_weights, include_last_offset, padding
  )[[1L]]
}

#' @rdname nnf_one_hot
#' @export
nnf_one_hot <- function(tensor, num_classes = -1) {
  check_whole_number(num_classes, min = -1)
  classes <- zero_based_positions(
    as_integer_tensor(tensor, "tensor"), if (num_classes < 0) Inf else num_classes, "tensor",
    "classes"
  )
  aten("one_hot", classes$to(dtype = "int64"), num_classes)
}

embedding_row_count <- function(weight) {
  shape_of_rank(weight, 2L, "(num_embeddings, embedding_dim)")[[1L]]
}

embedding_rows <- function(input, weight, row_count) {
  rows <- as_integer_tensor(input, "input", weight$device)
  zero_based_positions(rows, row_count, "input", "row numbers of the embedding")
}

# The row that `padding_idx` names, counted from 1, or NULL.
padding_row <- function(padding_idx, row_count) {
  if (is.null(padding_idx)) {
    return(NULL)
  }
  if (check_whole_number(padding_idx) == 0 || abs(padding_idx) > row_count) {
    index_error(
      "`padding_idx` must be a row from 1 to ", format(row_count, scientific = FALSE),
      " (or negative, to count from the end), not ", padding_idx, "."
    )
  }
  if (padding_idx < 0) row_count + padding_idx + 1L else padding_idx
}

limit_row_norms <- function(weight, rows, max_norm, norm_type) {
  aten("embedding_renorm_", weight$detach(), rows$contiguous(), max_norm, norm_type)
}

# In the order of libtorch's codes.
bag_modes <- c("sum", "mean", "max")

check_bag_mode <- function(mode, scale_grad_by_freq, sparse) {
  mode <- check_choice(mode, bag_modes)
  if (mode == "max" && (check_flag(scale_grad_by_freq) || check_flag(sparse))) {
    value_error("`mode = \"max\"` needs `scale_grad_by_freq = FALSE` and `sparse = FALSE`.")
  }
  mode
}

check_bag_weights <- function(per_sample_weights, shape, mode) {
  if (mode != "sum") value_error("`per_sample_weights` needs `mode = \"sum\"`.")
  check_exact_shape(per_sample_weights, shape, "per_sample_weights", "like `input`")
}

bag_offsets <- function(offsets, rows, shape, include_last_offset) {
  if (length(shape) == 2L) {
    if (!is.null(offsets)) {
      value_error("`offsets` must be NULL for a 2-d `input`, in which each row is a bag.")
    }
    bags <- aten("arange.default", shape[[1L]], dtype = rows$dtype, device = rows$device)
    return(aten("mul.Scalar", bags, shape[[2L]]))
  }
  if (is.null(offsets)) {
    value_error("A 1-d `input` needs `offsets`: for each bag, the number of elements before it.")
  }
  offsets <- as_integer_tensor(offsets, "offsets", rows$device)
  shape_of_rank(offsets, 1L, "(bags)")
  if (offsets$device$type != "meta") {
    check_in_each_call(check_bag_offsets, example_value(shape), include_last_offset, offsets)
  }
  offsets
}

# The kernels follow the offsets through memory and check only the first and the last.
check_bag_offsets <- function(total, include_last_offset, offsets) {
  only_checks_values()
  # A column for each sample of torch_vmap().
  edges <- matrix(
    as.numeric(aten("reshape", offsets, -1L)), utils::tail(offsets$shape, 1L),
    prod(utils::head(offsets$shape, -1L))
  )
  if (!include_last_offset) edges <- rbind(edges, total)
  if (nrow(edges) == 0L || any(diff(edges) < 0, edges[1L, ] != 0, edges[nrow(edges), ] != total)) {
    value_error(
      "`offsets` must start at 0, never decrease and ",
      if (include_last_offset) "end at" else "not pass", " the length of `input` (", total, ")."
    )
  }
}
