# The transforms that are made of others.

are_bijective <- function(transforms) all(vapply(transforms, function(x) x$bijective, NA))

# A transform, or a list of them, as a list.
as_transform_list <- function(x, arg = deparse(substitute(x))) {
  if (inherits(x, "torch_Transform")) {
    list(x)
  } else if (identical(x, list())) {
    x
  } else {
    check_each(x, check_transform, arg)
  }
}

composed_transform <- function(parts) {
  if (length(parts) == 0L) {
    return(from_real_line("compose", distr_constraint_real(), parts = parts))
  }
  growth <- cumsum(c(0L, vapply(parts, event_growth, 0L)))
  event_dim <- max(event_dims_of(lapply(parts, function(x) x$domain)) - utils::head(growth, -1L))
  new_transform(
    "compose", with_event_dim(parts[[1L]]$domain, event_dim),
    with_event_dim(parts[[length(parts)]]$codomain, event_dim + utils::tail(growth, 1L)),
    parts = parts, bijective = are_bijective(parts)
  )
}

with_constraints <- function(transform, domain, codomain) {
  self <- transform_fields(transform)
  self[c("domain", "codomain")] <- list(domain, codomain)
  as_transform(self)
}

transform_rule(
  "compose",
  forward = function(self, x) Reduce(function(x, part) transform_values(part, x), self$parts, x),
  inverse = function(self, y) Reduce(function(y, part) invert_values(part, y), rev(self$parts), y),
  log_jacobian = function(self, x, y) {
    event_dim <- self$domain$event_dim
    total <- aten("new_zeros", x, without_last(x$shape, event_dim))
    for (i in seq_along(self$parts)) {
      part <- self$parts[[i]]
      result <- if (i == length(self$parts)) y else transform_values(part, x)
      own <- log_jacobian_of(part, x, result)
      total <- total + sum_rightmost(own, event_dim - part$domain$event_dim)
      event_dim <- event_dim + event_growth(part)
      x <- result
    }
    total
  },
  sign = function(self) {
    signs <- lapply(self$parts, direction_of)
    if (!any(vapply(signs, is.null, NA))) Reduce(function(a, b) b * a, signs, 1)
  },
  forward_shape = function(self, shape) {
    Reduce(function(x, part) shape_after(part, x), self$parts, shape)
  },
  inverse_shape = function(self, shape) Reduce(shape_before, self$parts, shape, right = TRUE),
  inv = function(self) {
    reversed <- composed_transform(lapply(rev(self$parts), inverse_transform))
    with_constraints(reversed, self$codomain, self$domain)
  }
)

transform_rule(
  "independent",
  forward = function(self, x) transform_values(self$base_transform, x),
  inverse = function(self, y) invert_values(self$base_transform, y),
  log_jacobian = function(self, x, y) {
    sum_rightmost(log_jacobian_of(self$base_transform, x, y), self$reinterpreted_batch_ndims)
  },
  sign = function(self) direction_of(self$base_transform),
  forward_shape = function(self, shape) shape_after(self$base_transform, shape),
  inverse_shape = function(self, shape) shape_before(self$base_transform, shape),
  inv = function(self) {
    base <- inverse_transform(self$base_transform)
    distr_independent_transform(base, self$reinterpreted_batch_ndims)
  }
)

# The simple transforms that `transforms` apply, in their order.
transform_steps <- function(transforms) {
  steps <- lapply(transforms, function(transform) {
    switch(transform$kind,
      compose = transform_steps(transform$parts),
      independent = transform_steps(list(transform$base_transform)),
      list(transform)
    )
  })
  do.call(c, c(list(list()), steps))
}

# Its domain and codomain say how a tensor is cut. `lengths` is NULL for a stack.
joined_transform <- function(transforms, dim, lengths, cache_size = 0) {
  domain <- joined_constraint(lapply(transforms, function(x) x$domain), dim, lengths)
  growth <- unique(vapply(transforms, event_growth, 0L))
  is_in_event <- dim < 0 && -dim <= domain$event_dim
  if (length(growth) > 1L || (is_in_event && growth != 0L)) {
    value_error(
      "A transform that changes the dimensions of an event can only be joined with others that do ",
      "the same, along a `dim` of the batch."
    )
  }
  if (is_in_event && dim == -1 && !is.null(lengths)) {
    resized <- function(part, n) if (part$domain$event_dim == 1L) shape_after(part, n) else n
    lengths <- unlist(Map(resized, transforms, lengths))
  }
  codomains <- lapply(transforms, function(x) x$codomain)
  new_transform(
    domain$kind, domain, joined_constraint(codomains, dim - (dim < 0) * growth, lengths),
    transforms = transforms, bijective = are_bijective(transforms), cache_size = cache_size
  )
}

map_pieces <- function(fn, self, joined, x) {
  join_pieces(joined, Map(fn, self$transforms, pieces_of(joined, x)), x$shape)
}

joined_shape <- function(fn, self, joined, shape) {
  position <- joining_position(joined, shape)
  if (joined$kind == "stack") {
    return(append(fn(self$transforms[[1L]], shape[-position]), shape[[position]], position - 1L))
  }
  piece_shape <- function(part, size) fn(part, replace(shape, position, size))
  shapes <- Map(piece_shape, self$transforms, joined$lengths)
  replace(shapes[[1L]], position, sum(vapply(shapes, `[[`, 0L, position)))
}

transform_rules$cat <- transform_rule(
  "stack",
  forward = function(self, x) map_pieces(transform_values, self, self$domain, x),
  inverse = function(self, y) map_pieces(invert_values, self, self$codomain, y),
  log_jacobian = function(self, x, y) {
    inputs <- pieces_of(self$domain, x)
    results <- Map(log_jacobian_of, self$transforms, inputs, pieces_of(self$codomain, y))
    join_results(self$domain, results, x$shape, sum_rightmost, `+`)
  },
  forward_shape = function(self, shape) joined_shape(shape_after, self, self$domain, shape),
  inverse_shape = function(self, shape) joined_shape(shape_before, self, self$codomain, shape)
)

caching_if <- function(transform, cache_size) {
  if (check_whole_number(cache_size, 0, 1) == 1) with_cache_size(transform, 1L) else transform
}

#' @rdname distr_compose_transform
#' @export
distr_compose_transform <- function(parts, cache_size = 0) {
  caching_if(composed_transform(as_transform_list(parts)), cache_size)
}

#' @rdname distr_compose_transform
#' @export
distr_identity_transform <- function() composed_transform(list())

#' @rdname distr_compose_transform
#' @export
distr_independent_transform <- function(base_transform, reinterpreted_batch_ndims, cache_size = 0) {
  check_transform(base_transform)
  ndims <- check_dim_count(reinterpreted_batch_ndims)
  transform <- new_transform(
    "independent", distr_constraint_independent(base_transform$domain, ndims),
    distr_constraint_independent(base_transform$codomain, ndims),
    base_transform = base_transform, reinterpreted_batch_ndims = ndims,
    bijective = base_transform$bijective
  )
  caching_if(transform, cache_size)
}

#' @rdname distr_compose_transform
#' @export
distr_cat_transform <- function(tseq, dim = 1, lengths = NULL, cache_size = 0) {
  tseq <- check_each(tseq, check_transform)
  joined_transform(tseq, dim, piece_lengths(lengths, length(tseq)), cache_size)
}

#' @rdname distr_compose_transform
#' @export
distr_stack_transform <- function(tseq, dim = 1, cache_size = 0) {
  joined_transform(check_each(tseq, check_transform), dim, lengths = NULL, cache_size)
}
