#' @rdname nn_embedding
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

#' @rdname nn_embedding_bag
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
    self$weight <- table_parameter(check_exact_shape(weight, wanted, ".weight"))
  }
}

# A tensor that is learned already is shared, to tie weights. Any other stays what it was.
table_parameter <- function(weight) {
  if (is_nn_parameter(weight)) {
    return(weight)
  }
  nn_parameter(if (may_need_gradient(weight)) weight else without_history(weight))
}

reset_embedding_table <- function(weight, padding_idx) {
  nn_init_normal_(weight)
  if (!is.null(padding_idx)) with_no_grad(weight[padding_idx]$zero_())
  invisible()
}
