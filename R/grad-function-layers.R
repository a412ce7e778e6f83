# Joining a function whose backward pass is written in R to the graph of every layer.

# `outputs` with a history that leads to `inputs`. `callback` gets the gradients of the outputs and
# then `saved` in one list, and gives a gradient or NULL for each input.
record_function <- function(inputs, outputs, saved, dirty, non_differentiable, callback) {
  if (!is_transforming()) {
    return(.Call(ffi_function_record, inputs, outputs, saved, dirty, non_differentiable, callback))
  }
  if (length(dirty) > 0L) {
    not_implemented_error(
      "A function that changes its argument in place cannot run inside a function transform. ",
      "Let `forward` change a `$clone()`, and leave out `ctx$mark_dirty()`."
    )
  }
  addresses <- tensor_addresses(outputs)
  record_in_layers(inputs, outputs, saved, list(
    callback = summing_callback(callback, lapply(inputs, tensor_fact, "shape")),
    # A saved output needs its history for a second derivative.
    saved_outputs = match(tensor_addresses(saved), addresses),
    is_constant = addresses %in% tensor_addresses(non_differentiable) |
      !vapply(outputs, is_inexact, NA)
  ))
}

# As autograd does, it takes a gradient of any shape that its input broadcasts to.
summing_callback <- function(callback, shapes) {
  list(callback, shapes)
  function(tensors) {
    Map(callback(tensors), shapes, f = function(x, shape) {
      if (!is.null(x) && !is_undefined_tensor(x)) aten("sum_to_size", x, shape)
    })
  }
}

record_in_layers <- function(inputs, outputs, saved, fn) {
  if (!is_transforming()) {
    return(record_here(inputs, lapply(outputs, without_history), saved, fn))
  }
  record <- switch(top_layer()$kind,
    batch = record_in_batch, reverse = record_in_reverse, forward = record_in_forward
  )
  record(inputs, outputs, saved, fn)
}

with_saved_outputs <- function(saved, outputs, fn) {
  is_output <- !is.na(fn$saved_outputs)
  replace(saved, is_output, outputs[fn$saved_outputs[is_output]])
}

record_here <- function(inputs, outputs, saved, fn) {
  saved <- with_saved_outputs(saved, outputs, fn)
  .Call(ffi_function_record, inputs, outputs, saved, NULL, outputs[fn$is_constant], fn$callback)
}

record_below <- function(inputs, outputs, saved, fn) {
  list(inputs, outputs, saved)
  below_top_layer(record_in_layers(inputs, outputs, saved, fn))
}

record_in_reverse <- function(inputs, outputs, saved, fn) {
  outputs <- record_below(unwrapped(inputs), unwrapped(outputs), unwrapped(saved), fn)
  # libtorch would lead a gradient of this layer into the graph of a tensor from outside it.
  own <- function(tensors) {
    is_outer <- vapply(insides(tensors), is.null, NA)
    replace(tensors, is_outer, wrapped(tensors[is_outer]))
  }
  record_here(own(inputs), wrapped(outputs), own(saved), fn)
}

# Below the layer, the function takes and gives whole batches.
record_in_batch <- function(inputs, outputs, saved, fn) {
  fn$callback <- batch_callback(fn$callback, top_layer()$size, top_layer()$randomness)
  inputs <- stacked_samples(inputs)
  wrapped(record_below(inputs, stacked_samples(outputs), stacked_samples(saved), fn))
}

batch_callback <- function(callback, size, randomness) {
  list(callback, size, randomness)
  function(tensors) mapped(function(...) callback(list(...)), tensors, size, 1, randomness)
}

record_in_forward <- function(inputs, outputs, saved, fn) {
  inputs <- split_tangents(inputs)
  saved <- unwrapped(saved)
  outputs <- record_below(inputs$primals, unwrapped(outputs), saved, fn)
  if (all(fn$is_constant) || length(inputs$primals) == 0L) {
    return(outputs)
  }
  saved <- with_saved_outputs(saved, outputs, fn)
  tangents <- below_top_layer(tangents_by_callback(inputs$tangents, outputs, saved, fn))
  replace(outputs, !fn$is_constant, with_tangents(outputs[!fn$is_constant], tangents))
}

# The backward pass is linear in the gradients that it gets, so its own backward pass goes forward.
tangents_by_callback <- function(tangents, outputs, saved, fn) {
  seeds <- lapply(outputs, function(x) aten("zeros_like", x))
  product <- function(varying) {
    gradients <- fn$callback(c(replace(seeds, !fn$is_constant, varying), saved))
    total <- aten("real", aten("sum", aten("zeros_like", varying[[1L]])))
    for (i in which(!vapply(gradients, is.null, NA))) {
      total <- total + aten("real", aten("sum", aten("conj", gradients[[i]]) * tangents[[i]]))
    }
    total
  }
  torch_grad(product)(seeds[!fn$is_constant])
}
