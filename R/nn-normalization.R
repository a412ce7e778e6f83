nn_norm_base_ <- nn_module(
  "nn_norm_base_",
  initialize = function(num_features, eps = 1e-05, momentum = 0.1, affine = TRUE,
                        track_running_stats = TRUE) {
    self$num_features <- check_whole_number(num_features, min = 0)
    self$eps <- check_number(eps, min = 0)
    self$momentum <- if (!is.null(momentum)) check_number(momentum)
    self$affine <- check_flag(affine)
    self$track_running_stats <- check_flag(track_running_stats)
    add_scale_and_shift(self, num_features, affine)
    if (track_running_stats) {
      self$running_mean <- nn_buffer(torch_zeros(num_features))
      self$running_var <- nn_buffer(torch_ones(num_features))
      self$num_batches_tracked <- nn_buffer(torch_zeros(1L, dtype = "int64"))
    }
  },
  reset_running_stats = function() {
    if (!is.null(self$running_mean)) {
      nn_init_zeros_(self$running_mean)
      nn_init_ones_(self$running_var)
      nn_init_zeros_(self$num_batches_tracked)
    }
    invisible()
  },
  reset_parameters = function() {
    self$reset_running_stats()
    reset_scale_and_shift(self)
  },
  # PyTorch saves the batch count as a 0-d tensor, and its older files have none.
  .load_from_state_dict = function(state_dict, prefix, ...) {
    count <- self$num_batches_tracked
    if (!is.null(count)) {
      key <- paste0(prefix, "num_batches_tracked")
      saved <- state_dict[[key]]
      mean <- state_dict[[paste0(prefix, "running_mean")]]
      if (is.null(saved) && is_torch_tensor(mean)) {
        state_dict[[key]] <- torch_zeros(1L, dtype = "int64", device = mean$device)
      } else if (is_torch_tensor(saved) && saved$ndim == 0L) {
        state_dict[[key]] <- saved$reshape(1L)
      }
    }
    super$.load_from_state_dict(state_dict, prefix, ...)
  }
)

nn_batch_norm_ <- nn_module("nn_batch_norm_", inherit = nn_norm_base_)

#' @rdname nn_batch_norm2d
#' @export
nn_batch_norm1d <- nn_module(
  "nn_batch_norm1d",
  inherit = nn_batch_norm_,
  forward = function(input) {
    shape <- shape_of_rank(input, 2:3, paste("(batch, channels) or", spatial_layouts[[1L]]))
    batch_norm_forward(self, input, shape)
  }
)

#' @rdname nn_batch_norm2d
#' @export
nn_batch_norm2d <- nn_module(
  "nn_batch_norm2d",
  inherit = nn_batch_norm_,
  forward = function(input) {
    shape <- shape_of_rank(input, 4L, spatial_layouts[[2L]])
    batch_norm_forward(self, input, shape)
  }
)

#' @rdname nn_batch_norm2d
#' @export
nn_batch_norm3d <- nn_module(
  "nn_batch_norm3d",
  inherit = nn_batch_norm_,
  forward = function(input) {
    shape <- shape_of_rank(input, 5L, spatial_layouts[[3L]])
    batch_norm_forward(self, input, shape)
  }
)

#' @rdname nn_layer_norm
#' @export
nn_layer_norm <- nn_module(
  "nn_layer_norm",
  initialize = function(normalized_shape, eps = 1e-05, elementwise_affine = TRUE) {
    self$normalized_shape <- check_integers(normalized_shape, min = 0)
    self$eps <- check_number(eps, min = 0)
    self$elementwise_affine <- check_flag(elementwise_affine)
    add_scale_and_shift(self, self$normalized_shape, elementwise_affine)
  },
  reset_parameters = function() reset_scale_and_shift(self),
  forward = function(input) {
    shape <- member_of(self, "normalized_shape")
    weight <- member_of(self, "weight")
    aten("layer_norm", input, shape, weight, member_of(self, "bias"), member_of(self, "eps"))
  }
)

#' @rdname nn_group_norm
#' @export
nn_group_norm <- nn_module(
  "nn_group_norm",
  initialize = function(num_groups, num_channels, eps = 1e-05, affine = TRUE) {
    self$num_channels <- check_whole_number(num_channels, min = 1)
    self$num_groups <- check_num_groups(num_groups, num_channels)
    self$eps <- check_number(eps, min = 0)
    self$affine <- check_flag(affine)
    add_scale_and_shift(self, num_channels, affine)
  },
  reset_parameters = function() reset_scale_and_shift(self),
  forward = function(input) nnf_group_norm(input, self$num_groups, self$weight, self$bias, self$eps)
)

#' @rdname nn_local_response_norm
#' @export
nn_local_response_norm <- nn_module(
  "nn_local_response_norm",
  initialize = function(size, alpha = 1e-04, beta = 0.75, k = 1) {
    self$size <- check_whole_number(size, min = 1)
    self$alpha <- check_number(alpha)
    self$beta <- check_number(beta)
    self$k <- check_number(k)
  },
  forward = function(input) nnf_local_response_norm(input, self$size, self$alpha, self$beta, self$k)
)

add_scale_and_shift <- function(self, shape, affine) {
  self$weight <- if (affine) nn_parameter(torch_ones(shape))
  self$bias <- if (affine) nn_parameter(torch_zeros(shape))
}

reset_scale_and_shift <- function(self) {
  if (!is.null(self$weight)) nn_init_ones_(self$weight)
  if (!is.null(self$bias)) nn_init_zeros_(self$bias)
  invisible()
}

batch_norm_forward <- function(self, input, shape) {
  training <- member_of(self, "training")
  weight <- member_of(self, "weight")
  bias <- member_of(self, "bias")
  eps <- member_of(self, "eps")
  tracks <- training && member_of(self, "track_running_stats")
  count <- if (tracks) member_of(self, "num_batches_tracked")
  # Turning `track_running_stats` off on a built layer freezes the estimates that it has.
  running_mean <- if (!training || !is.null(count)) member_of(self, "running_mean")
  running_var <- if (!is.null(running_mean)) member_of(self, "running_var")
  if (!is.null(running_mean) && tensor_fact(running_mean, "numel") != shape[[2L]]) {
    value_error(
      "The second dimension of `input` must have size `num_features` (", length(running_mean),
      "), but its shape is ", sizes_text(shape), "."
    )
  }
  from_batch <- training || is.null(running_mean)
  if (from_batch && prod(shape[-2L]) == 1) {
    return(normalize_single_values(input, weight, bias, eps))
  }
  momentum <- member_of(self, "momentum") %||%
    if (is.null(count)) 0 else equal_weight_momentum(count)
  output <- aten(
    "batch_norm", input, weight, bias, running_mean, running_var, from_batch, momentum, eps, TRUE
  )
  if (!is.null(count)) aten("add_.Scalar", count, 1L)
  output
}

equal_weight_momentum <- function(count) if (has_values(count)) 1 / (count$item() + 1) else 0
