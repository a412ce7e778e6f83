#' Embeddings
#'
#' @description
#' `nn_embedding()` is a table of learned vectors, drawn at first from the standard normal. Its
#' input holds row numbers, counted from 1, and its output has one more dimension.
#'
#' `nn_embedding_bag()` looks up bags of rows and reduces each bag to one vector. Call it as
#' `layer(input, offsets = NULL, per_sample_weights = NULL)`. The bags are the rows of a 2-d
#' `input`, or the pieces of a 1-d `input` that begin at `offsets`.
#'
#' `nn_embedding$from_pretrained(embeddings, freeze = TRUE, ...)` and the same function of
#' `nn_embedding_bag` make a layer whose table is the 2-d tensor or matrix `embeddings`. With
#' `freeze`, the table is not learned. The other arguments are the layer's, in their order.
#'
#' `nnf_one_hot()` adds a last dimension in which class `k` has a 1 in column `k`.
#'
#' @param num_embeddings,embedding_dim The number of rows and of columns of the table.
#' @param padding_idx A row that gets no gradient, starts at zero in a layer and is left out of
#'   bags. It counts from 1, or from the end if negative.
#' @param max_norm If not `NULL`, rows that are looked up are first scaled down, in place, to at
#'   most this norm.
#' @param norm_type The power of that norm.
#' @param scale_grad_by_freq Whether to divide a row's gradient by its count in the batch.
#' @param sparse Whether the table's gradient is a sparse tensor.
#' @param .weight A tensor to use as the table in place of random values.
#' @param mode How to reduce a bag: `"sum"`, `"mean"` or `"max"`.
#' @param include_last_offset Whether `offsets` has one more value, the length of `input`.
#' @param input An int64 or int32 tensor of row numbers.
#' @param weight The table, a 2-d tensor.
#' @param offsets For each bag, the number of elements of `input` before it. The first is 0.
#' @param per_sample_weights A tensor of the shape of `input` that scales each row, or `NULL`. It
#'   needs `mode = "sum"`.
#' @param tensor An int64 or int32 tensor of classes, counted from 1.
#' @param num_classes The number of classes, or -1 for the largest value in `tensor`.
#' @return A module from `nn_*()`, a tensor from `nnf_*()`.
#' @examplesIf torch_is_installed()
#' words <- torch_tensor(c(2L, 5L, 1L))
#' nn_embedding(5, 4, padding_idx = 1)(words)
#' nn_embedding_bag(5, 4)(words, offsets = torch_tensor(c(0L, 2L)))
#' nnf_one_hot(words)
#' @export
nn_embedding <- nn_module(
  "nn_embedding",
  initialize = function(num_embeddings, embedding_dim, padding_idx = NULL, max_norm = NULL,
                        norm_type = 2, scale_grad_by_freq = FALSE, sparse = FALSE, .weight = NULL) {
    set_embedding_options(self, max_norm, norm_type, scale_grad_by_freq, sparse)
    add_embedding_table(self, num_embeddings, embedding_dim, padding_idx, .weight)
  },
  reset_parameters = function() reset_embedding_table(self$weight, self$padding_idx),
  forward = function(input) {
    nnf_embedding(
      input, member_of(self, "weight"), member_of(self, "padding_idx"), member_of(self, "max_norm"),
      self$norm_type, member_of(self, "scale_grad_by_freq"), member_of(self, "sparse")
    )
  }
)

#' @rdname nn_embedding
#' @export
nn_embedding_bag <- nn_module(
  "nn_embedding_bag",
  initialize = function(num_embeddings, embedding_dim, max_norm = NULL, norm_type = 2,
                        scale_grad_by_freq = FALSE, mode = "mean", sparse = FALSE,
                        include_last_offset = FALSE, padding_idx = NULL, .weight = NULL) {
    set_embedding_options(self, max_norm, norm_type, scale_grad_by_freq, sparse)
    self$mode <- check_bag_mode(mode, scale_grad_by_freq, sparse)
    self$include_last_offset <- check_flag(include_last_offset)
    add_embedding_table(self, num_embeddings, embedding_dim, padding_idx, .weight)
  },
  reset_parameters = function() reset_embedding_table(self$weight, self$padding_idx),
  forward = function(input, offsets = NULL, per_sample_weights = NULL) {
    nnf_embedding_bag(
      input, self$weight, offsets, self$max_norm, self$norm_type, self$scale_grad_by_freq,
      self$mode, self$sparse, per_sample_weights, self$include_last_offset, self$padding_idx
    )
  }
)

attr(nn_embedding, "module")$from_pretrained <- entry_point(
  "nn_embedding$from_pretrained",
  function(embeddings, freeze = TRUE, ...) pretrained_layer(nn_embedding, embeddings, freeze, ...)
)

attr(nn_embedding_bag, "module")$from_pretrained <- entry_point(
  "nn_embedding_bag$from_pretrained",
  function(embeddings, freeze = TRUE, ...) {
    pretrained_layer(nn_embedding_bag, embeddings, freeze, ...)
  }
)

pretrained_layer <- function(generator, embeddings, freeze, ...) {
  embeddings <- as_operand(embeddings)
  shape <- shape_of_rank(embeddings, 2L, "(num_embeddings, embedding_dim)")
  # A view, so that the caller's tensor is neither tagged nor frozen.
  layer <- generator(shape[[1L]], shape[[2L]], ..., .weight = aten("detach", embeddings))
  layer$weight$requires_grad_(!check_flag(freeze))
  layer
}

set_embedding_options <- function(self, max_norm, norm_type, scale_grad_by_freq, sparse) {
  self$max_norm <- if (!is.null(max_norm)) check_number(max_norm, min = 0)
  self$norm_type <- check_number(norm_type)
  self$scale_grad_by_freq <- check_flag(scale_grad_by_freq)
  self$sparse <- check_flag(sparse)
}

add_embedding_table <- function(self, num_embeddings, embedding_dim, padding_idx, weight) {
  self$num_embeddings <- check_whole_number(num_embeddings, min = 0)
  self$embedding_dim <- check_whole_number(embedding_dim, min = 0)
  self$padding_idx <- padding_row(padding_idx, num_embeddings)
  wanted <- c(num_embeddings, embedding_dim)
  if (is.null(weight)) {
    self$weight <- empty_parameter(wanted)
    self$reset_parameters()
  } else {
    self$weight <- nn_parameter(check_exact_shape(weight, wanted, ".weight"))
  }
}

reset_embedding_table <- function(weight, padding_idx) {
  nn_init_normal_(weight)
  if (!is.null(padding_idx)) with_no_grad(weight[padding_idx]$zero_())
  invisible()
}
