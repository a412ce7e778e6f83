# What code must do inside a function transform, if it reads tensors.

# R/grad-layers.R keeps the `layers` that are on, the innermost last.
transforms <- list2env(list(layers = NULL), parent = emptyenv())

is_transforming <- function() !is.null(transforms$layers)

is_differentiating <- function() any(vapply(transforms$layers, `[[`, "", "kind") != "batch")

# A transform's tensor does not show whether a layer below needs its gradient.
may_need_gradient <- function(x) {
  tensor_fact(x, "requires_grad") || is_transforming() && is_inexact(x)
}

# For a check or a printout. Inside torch_vmap(), it has a first dimension for the batch, and R can
# read it.
all_samples <- function(x) if (is_transforming()) .Call(ffi_tensor_samples, x) else x

# A tensor to fill with draws. Where the samples of torch_vmap() draw apart, each needs its own even
# if they share `like`, and only a random one is made so.
room_for_draws <- function(shape, like) {
  for (layer in transforms$layers) {
    if (layer$randomness == "different") {
      return(aten("rand", shape, dtype = like$dtype, device = like$device))
    }
  }
  aten("new_empty", like, shape)
}

# Called from C.
escaped_tensor_error <- function(arg) {
  value_error(
    "`", arg, "` was computed inside `torch_vmap()`, where it stood for one sample, and that call ",
    "has ended. Return it from the function, in a list if there are others.",
    class = "torch_escaped_tensor_error"
  )
}
