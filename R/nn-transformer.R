#' @rdname nn_transformer_encoder_layer
#' @export
nn_transformer_encoder_layer <- nn_module(
  "nn_transformer_encoder_layer",
  initialize = function(d_model, nhead, dim_feedforward = 2048, dropout = 0.1, activation = "relu",
                        layer_norm_eps = 1e-05, batch_first = FALSE, norm_first = FALSE,
                        bias = TRUE) {
    check_heads(d_model, nhead, c("d_model", "nhead"))
    self$d_model <- d_model
    self$nhead <- nhead
    self$dim_feedforward <- check_whole_number(dim_feedforward, min = 1)
    self$layer_norm_eps <- check_number(layer_norm_eps, min = 0)
    self$batch_first <- check_flag(batch_first)
    self$norm_first <- check_flag(norm_first)
    self$self_attn <- nn_multihead_attention(
      d_model, nhead, dropout, bias,
      batch_first = batch_first
    )
    self$linear1 <- nn_linear(d_model, dim_feedforward, bias = bias)
    self$dropout <- nn_dropout(dropout)
    self$linear2 <- nn_linear(dim_feedforward, d_model, bias = bias)
    self$norm1 <- nn_layer_norm(d_model, layer_norm_eps, elementwise_affine = bias)
    self$norm2 <- nn_layer_norm(d_model, layer_norm_eps, elementwise_affine = bias)
    self$dropout1 <- nn_dropout(dropout)
    self$dropout2 <- nn_dropout(dropout)
    self$activation <- transformer_activation(activation)
  },
  forward = function(src, src_mask = NULL, src_key_padding_mask = NULL, is_causal = FALSE) {
    sequence_shape(src, self$d_model, "src")
    if (check_flag(is_causal)) src_mask <- causal_mask(src, src_mask, self$batch_first)
    scratch <- if (is_sealed(self)) new_scratch()
    attend_to_self <- function(x) {
      self$self_attn(x, x, x, src_key_padding_mask, FALSE, src_mask)[[1L]]
    }
    norm_first <- self$norm_first
    x <- add_branch(src, attend_to_self, self$dropout1, self$norm1, norm_first, scratch)
    add_branch(x, function(x) feed_forward(self, x), self$dropout2, self$norm2, norm_first, scratch)
  }
)

#' @rdname nn_transformer_encoder_layer
#' @export
nn_transformer_encoder <- nn_module(
  "nn_transformer_encoder",
  initialize = function(encoder_layer, num_layers, norm = NULL) {
    stack_layers(self, encoder_layer, num_layers, norm, "encoder_layer")
  },
  forward = function(src, mask = NULL, src_key_padding_mask = NULL, is_causal = FALSE) {
    src <- run_in_turn(
      self$layers$children, src,
      src_mask = mask, src_key_padding_mask = src_key_padding_mask, is_causal = is_causal %||% FALSE
    )
    if (is.null(self$norm)) src else self$norm(src)
  }
)

# `x` plus what `branch` makes of it, with `norm` before the branch or after the sum.
add_branch <- function(x, branch, dropout, norm, norm_first, scratch) {
  change <- own(scratch, branch(if (norm_first) own(scratch, norm(x)) else x))
  total <- own(scratch, aten("add", x, own(scratch, dropout(change))))
  release_scratch(scratch, if (norm_first) total else own(scratch, norm(total)))
}

feed_forward <- function(self, x) {
  run_in_turn(list(self$linear1, self$activation, self$dropout, self$linear2), x)
}

transformer_activation <- function(activation) {
  if (is.function(activation)) {
    return(activation)
  }
  switch(check_choice(activation, c("relu", "gelu")), relu = nnf_relu, gelu = nnf_gelu)
}

stack_layers <- function(self, layer, num_layers, norm, arg) {
  if (!is_nn_module(layer)) wrong_type(layer, arg, "a module")
  if (!is.null(norm) && !is_nn_module(norm)) wrong_type(norm, "norm", "a module or NULL")
  self$num_layers <- check_layer_count(num_layers, min = 0)
  self$layers <- nn_module_list(lapply(seq_len(num_layers), function(i) layer$clone(deep = TRUE)))
  self$norm <- norm
}
