#' @rdname nn_transformer_decoder_layer
#' @export
nn_transformer_decoder_layer <- nn_module(
  "nn_transformer_decoder_layer",
  initialize = function(d_model, nhead, dim_feedforward = 2048, dropout = 0.1, activation = "relu",
                        layer_norm_eps = 1e-05, batch_first = FALSE, norm_first = FALSE,
                        bias = TRUE) {
    check_heads(d_model, nhead, c("d_model", "nhead"))
    check_whole_number(dim_feedforward, min = 1)
    self$d_model <- d_model
    self$nhead <- nhead
    self$batch_first <- check_flag(batch_first)
    self$norm_first <- check_flag(norm_first)
    for (name in c("self_attn", "multihead_attn")) {
      self[[name]] <- nn_multihead_attention(
        d_model, nhead, dropout, bias,
        batch_first = batch_first
      )
    }
    self$linear1 <- nn_linear(d_model, dim_feedforward, bias = bias)
    self$dropout <- nn_dropout(dropout)
    self$linear2 <- nn_linear(dim_feedforward, d_model, bias = bias)
    for (i in 1:3) self[[paste0("norm", i)]] <- scaled_layer_norm(d_model, layer_norm_eps, bias)
    for (i in 1:3) self[[paste0("dropout", i)]] <- nn_dropout(dropout)
    self$activation <- transformer_activation(activation)
  },
  forward = function(tgt, memory, tgt_mask = NULL, memory_mask = NULL, tgt_key_padding_mask = NULL,
                     memory_key_padding_mask = NULL, tgt_is_causal = FALSE,
                     memory_is_causal = FALSE) {
    batch_first <- self$batch_first
    check_same_batch(memory, tgt, self$d_model, batch_first, "memory")
    if (check_flag(tgt_is_causal)) tgt_mask <- causal_mask(tgt, tgt_mask, batch_first, "tgt_mask")
    if (check_flag(memory_is_causal)) {
      memory_mask <- causal_mask(tgt, memory_mask, batch_first, "memory_mask", keys = memory)
    }
    attend_to_self <- function(x) {
      self$self_attn(x, x, x, tgt_key_padding_mask, FALSE, tgt_mask)[[1L]]
    }
    attend_to_memory <- function(x) {
      self$multihead_attn(x, memory, memory, memory_key_padding_mask, FALSE, memory_mask)[[1L]]
    }
    scratch <- if (is_sealed(self)) new_scratch()
    norm_first <- self$norm_first
    x <- add_branch(tgt, attend_to_self, self$dropout1, self$norm1, norm_first, scratch)
    x <- add_branch(x, attend_to_memory, self$dropout2, self$norm2, norm_first, scratch)
    add_branch(x, function(x) feed_forward(self, x), self$dropout3, self$norm3, norm_first, scratch)
  }
)

#' @rdname nn_transformer_decoder_layer
#' @export
nn_transformer_decoder <- nn_module(
  "nn_transformer_decoder",
  initialize = function(decoder_layer, num_layers, norm = NULL) {
    stack_layers(self, decoder_layer, num_layers, norm, "decoder_layer")
  },
  forward = function(tgt, memory, tgt_mask = NULL, memory_mask = NULL, tgt_key_padding_mask = NULL,
                     memory_key_padding_mask = NULL, tgt_is_causal = FALSE,
                     memory_is_causal = FALSE) {
    tgt <- run_in_turn(
      self$layers$children, tgt, memory,
      tgt_mask = tgt_mask, memory_mask = memory_mask, tgt_key_padding_mask = tgt_key_padding_mask,
      memory_key_padding_mask = memory_key_padding_mask, tgt_is_causal = tgt_is_causal,
      memory_is_causal = memory_is_causal
    )
    if (is.null(self$norm)) tgt else self$norm(tgt)
  }
)

#' @rdname nn_transformer
#' @export
nn_transformer <- nn_module(
  "nn_transformer",
  initialize = function(d_model = 512, nhead = 8, num_encoder_layers = 6, num_decoder_layers = 6,
                        dim_feedforward = 2048, dropout = 0.1, activation = "relu",
                        custom_encoder = NULL, custom_decoder = NULL, layer_norm_eps = 1e-05,
                        batch_first = FALSE, norm_first = FALSE, bias = TRUE) {
    check_heads(d_model, nhead, c("d_model", "nhead"))
    check_layer_count(num_encoder_layers, min = 0)
    check_layer_count(num_decoder_layers, min = 0)
    self$d_model <- d_model
    self$nhead <- nhead
    self$batch_first <- check_flag(batch_first)
    new_norm <- function() scaled_layer_norm(d_model, layer_norm_eps, bias)
    new_layer <- function(generator) {
      generator(
        d_model, nhead, dim_feedforward, dropout, activation, layer_norm_eps, batch_first,
        norm_first, bias
      )
    }
    if (is.null(custom_encoder)) {
      layer <- new_layer(nn_transformer_encoder_layer)
      # Without biases, an encoder layer's own normalizations have no scale either.
      for (name in c("norm1", "norm2")) layer[[name]] <- new_norm()
      custom_encoder <- nn_transformer_encoder(layer, num_encoder_layers, new_norm())
    }
    self$encoder <- check_module(custom_encoder)
    if (is.null(custom_decoder)) {
      layer <- new_layer(nn_transformer_decoder_layer)
      custom_decoder <- nn_transformer_decoder(layer, num_decoder_layers, new_norm())
    }
    self$decoder <- check_module(custom_decoder)
    # A state dict has PyTorch's order, which decides what each matrix draws.
    for (x in self$state_dict(keepvars = TRUE)) {
      if (is_nn_parameter(x) && x$ndim > 1L) nn_init_xavier_uniform_(x)
    }
  },
  forward = function(src, tgt, src_mask = NULL, tgt_mask = NULL, memory_mask = NULL,
                     src_key_padding_mask = NULL, tgt_key_padding_mask = NULL,
                     memory_key_padding_mask = NULL, src_is_causal = FALSE, tgt_is_causal = FALSE,
                     memory_is_causal = FALSE) {
    check_same_batch(src, tgt, self$d_model, self$batch_first, "src")
    check_flag(src_is_causal)
    memory <- self$encoder(
      src,
      mask = src_mask, src_key_padding_mask = src_key_padding_mask,
      is_causal = src_is_causal
    )
    self$decoder(
      tgt, memory,
      tgt_mask = tgt_mask, memory_mask = memory_mask, tgt_key_padding_mask = tgt_key_padding_mask,
      memory_key_padding_mask = memory_key_padding_mask, tgt_is_causal = tgt_is_causal,
      memory_is_causal = memory_is_causal
    )
  }
)

scaled_layer_norm <- function(d_model, layer_norm_eps, bias) {
  norm <- nn_layer_norm(d_model, check_number(layer_norm_eps, min = 0))
  if (!check_flag(bias)) norm$bias <- NULL
  norm
}

check_same_batch <- function(source, tgt, d_model, batch_first, arg) {
  shapes <- list(sequence_shape(source, d_model, arg), sequence_shape(tgt, d_model, "tgt"))
  sizes <- lapply(shapes, function(shape) if (length(shape) == 3L) shape[[2L - batch_first]])
  if (!identical(sizes[[1L]], sizes[[2L]])) {
    value_error(
      "`", arg, "` and `tgt` have shapes ", sizes_text(shapes[[1L]]), " and ",
      sizes_text(shapes[[2L]]), ". They need one batch size. Check `batch_first`."
    )
  }
}
