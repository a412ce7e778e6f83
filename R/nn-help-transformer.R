#' Transformer encoder
#'
#' @description
#' `nn_transformer_encoder_layer()` makes a layer that updates each position of a sequence with
#' information from the others. It has two blocks:
#'
#' 1. Self-attention, by [nn_multihead_attention()].
#' 2. A feed-forward network that treats each position alone: a linear layer, the activation,
#'    dropout, and a second linear layer.
#'
#' Each block is applied as `x <- norm(x + dropout(block(x)))`, where `norm` is an
#' [nn_layer_norm()]. With `norm_first = TRUE`, it is `x <- x + dropout(block(norm(x)))`.
#'
#' `nn_transformer_encoder()` stacks copies of such a layer.
#'
#' Attention does not know the order of the positions. So add an encoding of the position to the
#' input first, as the example does.
#'
#' @section Calling a layer or an encoder:
#' ```
#' layer(src, src_mask = NULL, src_key_padding_mask = NULL, is_causal = FALSE)
#' encoder(src, mask = NULL, src_key_padding_mask = NULL, is_causal = FALSE)
#' ```
#'
#' * `src` has shape (length, batch, `d_model`), or (batch, length, `d_model`) with
#'   `batch_first = TRUE`. For a single sequence, leave out the batch.
#' * `src_key_padding_mask` has shape (batch, length), and is `TRUE` at the padding. No position
#'   then attends to the padding, but the padding still gets outputs, which you should ignore.
#' * `src_mask` or `mask` has shape (length, length). `TRUE` in row `i` and column `j` hides
#'   position `j` from position `i`. It can take any form of the `attn_mask` of
#'   [nn_multihead_attention()].
#' * `is_causal = TRUE` also hides from each position all the later ones, as a language model needs.
#'   It needs no mask.
#'
#' Dropout is on by default. Call `$eval()` to switch it off before you predict.
#'
#' @section Children:
#' A layer keeps its parameters in `$self_attn`, `$linear1`, `$linear2`, `$norm1` and `$norm2`. An
#' encoder has the list `$layers`, and `$norm` if you gave one.
#'
#' @param d_model The number of features at each position, in the input and in the output.
#' @param nhead The number of attention heads. It must divide `d_model`.
#' @param dim_feedforward The number of hidden features in the feed-forward network.
#' @param dropout The probability for every dropout in a layer.
#' @param activation The activation in the feed-forward network: `"relu"`, `"gelu"`, or a function
#'   or module that takes a tensor.
#' @param layer_norm_eps The `eps` of each [nn_layer_norm()].
#' @param batch_first Whether sequences have shape (batch, length, features) rather than (length,
#'   batch, features).
#' @param norm_first Whether to normalize the input of each block rather than the sum after it.
#' @param bias Whether the linear layers have biases. With `FALSE`, the normalizations lose both
#'   their shift and their scale. In PyTorch and in [nn_transformer()], they keep the scale.
#' @param encoder_layer The layer to copy. Every copy starts with its weights, and then learns on
#'   its own.
#' @param num_layers The number of copies.
#' @param norm A module to apply after the last layer, or `NULL`. With `norm_first = TRUE`, this is
#'   usually an [nn_layer_norm()].
#' @return A module. Calling it returns a tensor with the shape and the dtype of `src`.
#' @examplesIf torch_is_installed()
#' layer <- nn_transformer_encoder_layer(
#'   d_model = 8, nhead = 2, dim_feedforward = 16, batch_first = TRUE
#' )
#' encoder <- nn_transformer_encoder(layer, num_layers = 2)
#'
#' # Two sentences, of which the shorter is filled up with the word 1
#' words <- torch_tensor(rbind(c(4L, 2L, 5L), c(3L, 6L, 1L)))
#' embed_word <- nn_embedding(6, 8, padding_idx = 1)
#' embed_position <- nn_embedding(3, 8)
#' x <- embed_word(words) + embed_position(torch_tensor(1:3))
#'
#' encoder(x, src_key_padding_mask = words == 1)$shape
#'
#' # One layer, in which no word sees those after it
#' layer(x, is_causal = TRUE)$shape
#' @seealso [nn_transformer_decoder()], and [nn_transformer()] for both together.
#' @concept layers
#' @name nn_transformer_encoder_layer
#' @order 1
NULL

#' Transformer decoder
#'
#' @description
#' A decoder works on one sequence, the *target*, while it consults another, the *memory*. In
#' translation, the target is the output so far, and the memory is what an
#' [encoder][nn_transformer_encoder] made of the original. A model that only continues one sequence
#' needs no decoder: use an encoder with `is_causal = TRUE`.
#'
#' `nn_transformer_decoder_layer()` makes a layer with three blocks:
#'
#' 1. Self-attention over the target.
#' 2. Attention from the target to the memory.
#' 3. A feed-forward network that treats each position alone.
#'
#' Each block has dropout, is added to its input and is normalized, as in
#' [nn_transformer_encoder_layer()].
#'
#' `nn_transformer_decoder()` stacks copies of such a layer.
#'
#' @section Calling a layer or a decoder:
#' ```
#' module(tgt, memory, tgt_mask = NULL, memory_mask = NULL,
#'        tgt_key_padding_mask = NULL, memory_key_padding_mask = NULL,
#'        tgt_is_causal = FALSE, memory_is_causal = FALSE)
#' ```
#'
#' Below, L is the length of the target and S that of the memory. In a bool mask, `TRUE` hides a
#' position, as in [nn_multihead_attention()].
#'
#' * `tgt` has shape (L, batch, `d_model`) and `memory` has (S, batch, `d_model`). With
#'   `batch_first = TRUE`, the batch comes first. For a single sequence, leave it out.
#' * `tgt_is_causal = TRUE` hides from each position of the target all the later ones. You need that
#'   to train a model to predict the next word. `memory_is_causal` does the same for the memory.
#'   Neither needs a mask.
#' * `tgt_key_padding_mask`, of shape (batch, L), and `memory_key_padding_mask`, of shape (batch,
#'   S), mark the padding.
#' * `tgt_mask`, of shape (L, L), and `memory_mask`, of shape (L, S), hide a position (the column)
#'   from one position of the target (the row).
#'
#' Dropout is on by default. Call `$eval()` to switch it off before you predict.
#'
#' @section Children:
#' A layer keeps its parameters in `$self_attn`, `$multihead_attn`, `$linear1`, `$linear2`, and
#' `$norm1` to `$norm3`. These are the names that PyTorch's weights have. A decoder has the list
#' `$layers`, and `$norm` if you gave one.
#'
#' @param bias Whether the linear layers and the normalizations have biases.
#' @param decoder_layer The layer to copy. Every copy starts with its weights, and then learns on
#'   its own.
#' @inheritParams nn_transformer_encoder_layer
#' @return A module. Calling it returns a tensor with the shape and the dtype of `tgt`.
#' @examplesIf torch_is_installed()
#' layer <- nn_transformer_decoder_layer(
#'   d_model = 8, nhead = 2, dim_feedforward = 16, batch_first = TRUE
#' )
#' decoder <- nn_transformer_decoder(layer, num_layers = 2)
#'
#' # 4 targets of 3 positions, each with a memory of 5
#' target <- torch_randn(4, 3, 8)
#' memory <- torch_randn(4, 5, 8)
#' decoder(target, memory, tgt_is_causal = TRUE)$shape
#' @seealso [nn_transformer()] for an encoder and a decoder together.
#' @concept layers
#' @name nn_transformer_decoder_layer
#' @order 1
NULL

#' Transformer with an encoder and a decoder
#'
#' @description
#' `nn_transformer()` makes a model that turns one sequence into another. An
#' [encoder][nn_transformer_encoder] reads the source `src`. A [decoder][nn_transformer_decoder]
#' then works on the target `tgt`, with the encoder's output as its memory. Each ends in a layer
#' normalization.
#'
#' The two are the children `$encoder` and `$decoder`. To generate a sequence step by step, call the
#' encoder once and the decoder for each step.
#'
#' You add the embeddings, the encoding of positions and a last layer that predicts. Every weight
#' matrix starts from [nn_init_xavier_uniform_()].
#'
#' @section Calling the model:
#' ```
#' model(src, tgt, src_mask = NULL, tgt_mask = NULL, memory_mask = NULL,
#'       src_key_padding_mask = NULL, tgt_key_padding_mask = NULL,
#'       memory_key_padding_mask = NULL, src_is_causal = FALSE,
#'       tgt_is_causal = FALSE, memory_is_causal = FALSE)
#' ```
#'
#' `src` and `tgt` have shape (length, batch, `d_model`), or (batch, length, `d_model`) with
#' `batch_first = TRUE`. Their lengths may differ.
#'
#' The arguments that begin with `src_` go to the encoder, and the others go to the decoder. Their
#' pages describe them. To hide the padding of the source, give its mask as *both*
#' `src_key_padding_mask` and `memory_key_padding_mask`.
#'
#' Dropout is on by default. Call `$eval()` to switch it off before you predict.
#'
#' @param num_encoder_layers,num_decoder_layers The number of layers in the encoder and in the
#'   decoder.
#' @param custom_encoder,custom_decoder A module to use as the encoder or the decoder, or `NULL` for
#'   the usual one. **Its weight matrices are drawn anew too**, so load any trained weights
#'   afterwards.
#' @param bias Whether the linear layers and the normalizations have biases.
#' @inheritParams nn_transformer_encoder_layer
#' @return A module. Calling it returns a tensor with the shape and the dtype of `tgt`.
#' @examplesIf torch_is_installed()
#' model <- nn_transformer(
#'   d_model = 8, nhead = 2, num_encoder_layers = 1, num_decoder_layers = 1,
#'   dim_feedforward = 16, batch_first = TRUE
#' )
#' model$eval()
#'
#' # 4 sources of 5 positions, and targets of 3
#' src <- torch_randn(4, 5, 8)
#' tgt <- torch_randn(4, 3, 8)
#' output <- model(src, tgt, tgt_is_causal = TRUE)
#' output$shape
#'
#' # The same in two steps
#' memory <- model$encoder(src)
#' torch_allclose(model$decoder(tgt, memory, tgt_is_causal = TRUE), output)
#' @concept layers
#' @name nn_transformer
#' @order 1
NULL
