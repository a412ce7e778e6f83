# A transform is a stub, whose environment holds `.fields`: a list of plain values. Their `kind`
# names its rule, which is a list of functions of those fields:
#
# * `forward(self, x)` and `inverse(self, y)`;
# * `log_jacobian(self, x, y)`, if it is a bijection, and `sign(self)`, if it is monotone;
# * `forward_shape(self, shape)` and `inverse_shape(self, shape)`, if it changes shapes;
# * `inv(self)`, if its inverse is a transform of a kind with a rule of its own.

transform_rules <- new.env(parent = emptyenv())

transform_rule <- function(kind, ...) assign(kind, list(...), envir = transform_rules)

rule_of <- function(self, member) traceable(transform_rules[[self$kind]][[member]])

new_transform <- function(kind, domain, codomain, ..., bijective = TRUE, cache_size = 0) {
  as_transform(list(
    kind = kind, domain = domain, codomain = codomain, bijective = bijective,
    cache_size = as.integer(check_whole_number(cache_size, 0, 1)), ...
  ))
}

as_transform <- function(fields) {
  stub <- bound_stub("torch_Transform", .fields = fields, .last = NULL)
  structure(stub, class = "torch_Transform")
}

transform_fields <- function(transform) environment(transform)$.fields

check_transform <- function(x, arg = deparse(substitute(x))) {
  if (!inherits(x, "torch_Transform")) {
    wrong_type(x, arg, "a transform, such as `distr_exp_transform()`")
  }
  x
}

transform_values <- function(transform, x) run_transform(environment(transform), "forward", x)

invert_values <- function(transform, y) run_transform(environment(transform), "inverse", y)

run_transform <- function(state, direction, input) {
  self <- state$.fields
  output <- remembered_input(state, direction, input)
  if (!is.null(output)) {
    return(output)
  }
  if (direction == "forward") {
    check_event_rank(input$shape, self$domain$event_dim, "x")
  } else {
    check_event_rank(input$shape, self$codomain$event_dim, "y")
  }
  output <- rule_of(self, direction)(self, input)
  if (self$cache_size > 0L) {
    cache <- cache_of(state)
    cache$.last <- list(
      direction = direction, input = input, output = output, stamp = cache_stamp(input, output)
    )
  }
  output
}

# A replay could not tell that a pair is stale, so a recorded call remembers only its own.
cache_of <- function(state) {
  if (!recorder$is_on) {
    return(state)
  }
  key <- rlang::obj_address(state)
  recorder$scratch[[key]] %||% assign(key, list2env(list(owner = state)), recorder$scratch)
}

# The input of the last call, if that went the other way and gave `output`.
remembered_input <- function(state, direction, output) {
  last <- if (state$.fields$cache_size > 0L) cache_of(state)$.last
  is_reverse <- !is.null(last) && last$direction != direction && is_same_object(last$output, output)
  if (is_reverse && identical(last$stamp, cache_stamp(last$input, output))) last$input
}

# A pair is stale once either is written to, and one that was made without a graph has no gradient.
cache_stamp <- function(input, output) {
  list(aten("_version", input), aten("_version", output), .Call(ffi_setting_get, "grad_mode"))
}

refuse_non_bijection <- function(transform) {
  not_implemented_error(
    "The transform ", format(transform), " is no bijection, so it has no Jacobian determinant. ",
    "`distr_biject_to()` gives one that has."
  )
}

log_jacobian_of <- function(transform, x, y) {
  self <- transform_fields(transform)
  if (!self$bijective) refuse_non_bijection(transform)
  rule_of(self, "log_jacobian")(self, x, y)
}

# 1 where it rises and -1 where it falls, as numbers or a tensor. NULL if it is not monotone.
direction_of <- function(transform) {
  self <- transform_fields(transform)
  rule <- rule_of(self, "sign")
  if (!is.null(rule)) rule(self)
}

known_direction <- function(transform) {
  direction_of(transform) %||% not_implemented_error(
    "The transform ", format(transform), " is not known to be monotone, so it has no `sign`."
  )
}

mapped_shape <- function(self, member, from, shape) {
  check_event_rank(shape, self[[from]]$event_dim, "shape")
  rule <- rule_of(self, member)
  if (is.null(rule)) shape else rule(self, shape)
}

shape_after <- function(transform, shape) {
  mapped_shape(transform_fields(transform), "forward_shape", "domain", shape)
}

shape_before <- function(transform, shape) {
  mapped_shape(transform_fields(transform), "inverse_shape", "codomain", shape)
}

# How many dimensions an event gains.
event_growth <- function(transform) transform$codomain$event_dim - transform$domain$event_dim

inverse_transform <- function(transform) {
  self <- transform_fields(transform)
  rule <- rule_of(self, "inv")
  if (!is.null(rule)) {
    return(rule(self))
  }
  new_transform(
    "inverse", self$codomain, self$domain,
    base_transform = transform, bijective = self$bijective
  )
}

transform_rule(
  "inverse",
  forward = function(self, x) invert_values(self$base_transform, x),
  inverse = function(self, y) transform_values(self$base_transform, y),
  log_jacobian = function(self, x, y) -log_jacobian_of(self$base_transform, y, x),
  sign = function(self) direction_of(self$base_transform),
  forward_shape = function(self, shape) shape_before(self$base_transform, shape),
  inverse_shape = function(self, shape) shape_after(self$base_transform, shape),
  inv = function(self) self$base_transform
)

# One that is made of others leaves the remembering to them.
with_cache_size <- function(transform, cache_size) {
  self <- transform_fields(transform)
  if (!is.null(self$base_transform)) {
    self$base_transform <- with_cache_size(self$base_transform, cache_size)
  } else if (self$kind == "compose") {
    self$parts <- lapply(self$parts, with_cache_size, cache_size)
  } else {
    self$cache_size <- as.integer(cache_size)
  }
  as_transform(self)
}

as_transform_input <- function(self, x, arg) as_real_tensor(x, arg, first_tensor(self))

entry_point("torch_Transform", function(x) {
  run_transform(parent.env(environment()), "forward", as_transform_input(.fields, x, "x"))
})

entry_point("torch_Transform$log_abs_det_jacobian", function(x, y = NULL) {
  x <- as_transform_input(transform_fields(.transform), x, "x")
  y <- if (is.null(y)) transform_values(.transform, x) else as_real_tensor(y, "y", x)
  check_event_rank(x$shape, .transform$domain$event_dim, "x")
  check_event_rank(y$shape, .transform$codomain$event_dim, "y")
  log_jacobian_of(.transform, x, y)
})

entry_point("torch_Transform$forward_shape", function(shape) {
  shape_after(.transform, as_distribution_shape(shape, "shape"))
})

entry_point("torch_Transform$inverse_shape", function(shape) {
  shape_before(.transform, as_distribution_shape(shape, "shape"))
})

entry_point("torch_Transform$with_cache", function(cache_size = 1) {
  with_cache_size(.transform, check_whole_number(cache_size, 0, 1))
})

#' @export
`$.torch_Transform` <- function(x, name) {
  switch(name,
    inv = inverse_transform(x),
    sign = known_direction(x),
    event_dim = if (event_growth(x) == 0L) x$domain$event_dim else value_error(
      "This transform changes the dimensions of an event. Use the `event_dim` of its `domain` or ",
      "its `codomain`."
    ),
    log_abs_det_jacobian = ,
    forward_shape = ,
    inverse_shape = ,
    with_cache = bound_stub(paste0("torch_Transform$", name), .transform = x),
    transform_fields(x)[[name]] %||% value_error(
      "The transform ", format(x), " has no `", name, "`. `?distr_transform` lists what it has."
    )
  )
}

#' @export
`$<-.torch_Transform` <- function(x, name, value) {
  value_error("A transform cannot be changed. Make a new one with another `", name, "`.")
}

#' @export
format.torch_Transform <- function(x, ...) {
  self <- transform_fields(x)
  as_call_text(self[["name"]] %||% self$kind, if (self$kind != "custom") self[-(1:5)] else list())
}

#' @export
print.torch_Transform <- function(x, ...) {
  writeLines(paste("<transform>", format(x), "from", format(x$domain), "to", format(x$codomain)))
  invisible(x)
}

user_result <- function(self, member, ...) {
  check_tensor(self$functions[[member]](...), paste0(member, "()"))
}

user_shape <- function(self, member, shape) {
  as_distribution_shape(self$functions[[member]](shape), paste0(member, "()"))
}

transform_rule(
  "custom",
  forward = function(self, x) user_result(self, "forward", x),
  inverse = function(self, y) user_result(self, "inverse", y),
  log_jacobian = function(self, x, y) {
    result <- user_result(self, "log_abs_det_jacobian", x, y)
    shape <- without_last(y$shape, self$codomain$event_dim)
    if (!identical(common_shape(result$shape, shape), shape)) {
      wanted <- paste0(sizes_text(shape), ", with one number for each event")
      wrong_shape(result$shape, "log_abs_det_jacobian()", wanted)
    }
    expand_to(result, shape)
  },
  sign = function(self) self$direction,
  forward_shape = function(self, shape) user_shape(self, "forward_shape", shape),
  inverse_shape = function(self, shape) user_shape(self, "inverse_shape", shape)
)

#' @rdname distr_transform
#' @export
distr_transform <- function(forward, inverse, log_abs_det_jacobian = NULL,
                            domain = distr_constraint_real(), codomain = domain, sign = NULL,
                            forward_shape = identity, inverse_shape = identity, name = "custom",
                            cache_size = 0) {
  if (!is.null(log_abs_det_jacobian)) check_function(log_abs_det_jacobian)
  if (!is.null(sign) && abs(check_number(sign)) != 1) wrong_value(sign, "sign", "1, -1 or NULL")
  functions <- list(
    forward = check_function(forward), inverse = check_function(inverse),
    log_abs_det_jacobian = log_abs_det_jacobian, forward_shape = check_function(forward_shape),
    inverse_shape = check_function(inverse_shape)
  )
  new_transform(
    "custom", check_constraint(domain), check_constraint(codomain),
    functions = functions, direction = sign, name = check_string(name),
    bijective = !is.null(log_abs_det_jacobian), cache_size = cache_size
  )
}
