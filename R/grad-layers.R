# The layers under the function transforms. See Note [Function transforms] in lantern.

layer_kinds <- c("batch", "reverse", "forward")

randomness_modes <- c("error", "same", "different")

# Pushes a layer until `frame` exits. Its tensors then become plain, but for those that the caller
# has put in the layer's `kept`.
local_layer <- function(kind, size = 0, randomness = "error", frame = parent.frame()) {
  if (tracer$is_on) {
    not_implemented_error("A trace cannot record a function transform. Trace the function itself.")
  }
  if (recorder$is_on) recorder$refuse("uses a function transform")
  layer <- list2env(parent = emptyenv(), list(
    kind = kind, size = size, randomness = randomness,
    grad_mode = .Call(ffi_setting_get, "grad_mode")
  ))
  outer <- transforms$layers
  restore_on_exit(frame = frame, if (length(transforms$layers) > length(outer)) {
    transforms$layers <- outer
    .Call(ffi_layer_pop, layer$kept)
  })
  suspendInterrupts({
    .Call(
      ffi_layer_push, match(kind, layer_kinds) - 1L, size, match(randomness, randomness_modes) - 1L
    )
    transforms$layers <- c(outer, layer)
  })
  layer
}

top_layer <- function() transforms$layers[[length(transforms$layers)]]

# `code` must use none of the top layer's tensors.
below_top_layer <- function(code) {
  layers <- transforms$layers
  # Gradients that were off outside a reverse layer stay off for the layers below it.
  if (top_layer()$kind == "reverse" && !top_layer()$grad_mode) local_no_grad()
  restore_on_exit(if (length(transforms$layers) < length(layers)) {
    transforms$layers <- layers
    .Call(ffi_layer_resume)
  })
  suspendInterrupts({
    .Call(ffi_layer_suspend)
    transforms$layers <- if (length(layers) > 1L) layers[-length(layers)]
  })
  code
}

# These three take and give flat lists of tensors.
wrapped <- function(tensors, are_variables = FALSE) .Call(ffi_layer_wrap, tensors, are_variables)

# NULL for a tensor that the top layer has not touched.
insides <- function(tensors) .Call(ffi_layer_unwrap, tensors)

unwrapped <- function(tensors) {
  found <- insides(tensors)
  is_outer <- vapply(found, is.null, NA)
  replace(found, is_outer, tensors[is_outer])
}

# In a batch layer, each tensor with the samples along its first dimension.
stacked_samples <- function(tensors) {
  size <- top_layer()$size
  Map(function(x, all) all %||% aten("expand", x, c(size, x$shape)), tensors, insides(tensors))
}

# In a forward layer.
with_tangents <- function(primals, tangents) {
  Map(primals, tangents, f = function(x, tangent) {
    # The sum is in every batch that `x` is in, so it can be written to as `x` is.
    tangent <- aten("add", tangent, aten("zeros_like", x))
    # libtorch cannot give a tangent to a tensor whose elements share memory.
    aten("_make_dual", aten("contiguous", x), tangent, 0L)
  })
}

# The `primals` and `tangents` of a forward layer's tensors, as tensors of the layers below.
split_tangents <- function(duals) {
  pairs <- lapply(duals, function(x) aten("_unpack_dual", x, 0L))
  primals <- lapply(pairs, `[[`, 1L)
  tangents <- Map(primals, lapply(pairs, `[[`, 2L), f = function(x, tangent) {
    if (is_undefined_tensor(tangent)) aten("zeros_like", x) else aten("to.dtype", tangent, x$dtype)
  })
  list(primals = unwrapped(primals), tangents = unwrapped(tangents))
}
