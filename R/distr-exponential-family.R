# The base of a user's exponential family, whose entropy and divergence come from differentiating.

# The natural parameters, the log normalizer there, and its gradients, which are the means of the
# sufficient statistics.
exponential_parts <- function(distribution) {
  parameters <- natural_parameters(distribution)
  normalizer <- log_normalizer_at(distribution, parameters)
  total <- function(inputs) log_normalizer_at(distribution, inputs)$sum()
  means <- if (is_transforming()) {
    torch_grad(total)(parameters)
  } else {
    plain_gradients(total, parameters, keeps_graph = normalizer$requires_grad)
  }
  list(parameters = parameters, normalizer = normalizer, means = means)
}

# As torch_grad(), which neither a trace nor a replay can hold.
plain_gradients <- function(f, parameters, keeps_graph) {
  local_enable_grad()
  # A node of its own for each, as one parameter may be computed from another.
  inputs <- lapply(parameters, function(x) {
    if (keeps_graph && x$requires_grad) aten("alias", x) else x$detach()$requires_grad_()
  })
  autograd_grad(f(inputs), inputs, create_graph = keeps_graph)
}

natural_parameters <- function(distribution) {
  check_each(distribution$natural_params(), check_tensor, "natural_params()")
}

log_normalizer_at <- function(distribution, parameters) {
  normalizer <- call_with(distribution$log_normalizer, parameters)
  check_exact_shape(normalizer, distribution$batch_shape, "log_normalizer()", "that of the batch")
}

# The inner product of `parameters` and the means, for each law.
times_means <- function(parts, parameters) {
  product <- function(x, mean) sum_rightmost(x * mean, mean$ndim - parts$normalizer$ndim)
  Reduce(`+`, Map(product, parameters, parts$means))
}

# The Bregman divergence of the log normalizer.
exponential_family_divergence <- function(p, q) {
  if (!identical(class(p), class(q))) {
    return(NULL)
  }
  shape <- common_shape(p$batch_shape, q$batch_shape)
  whole <- function(x) if (identical(x$batch_shape, shape)) x else x$expand(shape)
  own <- exponential_parts(whole(p))
  q <- whole(q)
  other <- natural_parameters(q)
  log_normalizer_at(q, other) - own$normalizer - times_means(own, Map(`-`, other, own$parameters))
}

ExponentialFamilyDistribution <- define_class(
  "torch_ExponentialFamily",
  inherit = CustomDistribution,
  public = list(
    natural_params = function() lacks_method(self, "natural_params"),
    log_normalizer = function(...) lacks_method(self, "log_normalizer"),
    mean_carrier_measure = function() lacks_method(self, "mean_carrier_measure"),
    entropy = function() {
      carrier <- self$mean_carrier_measure()
      parts <- exponential_parts(self)
      parts$normalizer - times_means(parts, parts$parameters) - carrier
    }
  )
)
