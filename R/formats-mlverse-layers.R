# The settings of mlverse/torch's layers. Both packages keep a constructor's arguments as fields of
# the same names, so ours run on their fields as they are, but for what is listed here.

# Arguments that leave a tensor or a child behind, or nothing, in place of a field.
arguments_without_fields <- c(
  "...", "bias", "children", "dict", "encoder_layer", "modules", "nonlinearity"
)

# For a class, the fields to use where the layer has none: its version lacked the argument, or kept
# it in another way. `get()` reads a field, or with two names the field of a child.
settings_if_absent <- list(
  nn_linear = function(get) list(out_features = get("out_feature")),
  nn_gelu = function(get) list(approximate = "none"),
  nn_silu = function(get) list(inplace = FALSE),
  nn_hardswish = function(get) list(inplace = FALSE),
  nn_lstm = function(get) list(proj_size = 0),
  nn_cross_entropy_loss = function(get) list(label_smoothing = 0),
  nn_smooth_l1_loss = function(get) list(beta = 1),
  nn_kl_div_loss = function(get) list(log_target = FALSE),
  nn_prelu = function(get) list(init = 0.25),
  nn_pairwise_distance = function(get) list(p = get("norm")),
  nn_multihead_attention = function(get) {
    list(batch_first = FALSE, add_bias_kv = !is.null(get("bias_k")))
  },
  nn_transformer_encoder_layer = function(get) {
    list(
      d_model = get("self_attn", "embed_dim"), nhead = get("self_attn", "num_heads"),
      batch_first = get("self_attn", "batch_first"), layer_norm_eps = get("norm1", "eps"),
      dim_feedforward = get("linear1", "out_features")
    )
  }
)

# For a class, the fields that theirs holds in another form.
settings_converted <- list(
  # As in PyTorch, theirs ends with the number of classes.
  nn_adaptive_log_softmax_with_loss = function(get) {
    list(cutoffs = setdiff(plain_numbers(get("cutoffs")), plain_numbers(get("n_classes"))))
  },
  nn_transformer_encoder_layer = function(get) {
    given <- get("activation")
    if (is_mlverse_function(given)) given <- settled_value(environment(given), "activation")
    list(activation = if (rlang::is_string(bare(given))) transformer_activation(bare(given)))
  }
)

# Gives `object` the fields that `class` runs on, and returns the names of those that it cannot.
adapt_settings <- function(object, private, class) {
  members <- c(
    bare_list(private$parameters_), bare_list(private$buffers_), bare_list(private$modules_)
  )
  get <- function(name, inner = NULL) {
    value <- members[[name]] %||% settled_value(object, name)
    if (is.null(inner)) value else settled_value(attr(value, "module", exact = TRUE), inner)
  }
  is_absent <- function(name) !name %in% c(names(members), variable_names(object))
  set <- function(values, is_wanted) {
    for (name in Filter(is_wanted, names(values))) {
      if (!is.null(values[[name]])) set_variable(object, name, values[[name]])
    }
  }
  is_field <- function(name) is_settled(object, name)
  classes <- module_classes(class)
  for (rule in settings_if_absent[names(settings_if_absent) %in% classes]) set(rule(get), is_absent)
  for (rule in settings_converted[names(settings_converted) %in% classes]) set(rule(get), is_field)
  arguments <- formals(find_method(class, "initialize"))
  listed <- Filter(function(name) is.list(get(name)), names(arguments))
  set(lapply(stats::setNames(nm = listed), function(name) plain_numbers(get(name))), is_field)
  # A second list of the weights, which may be stale.
  if ("nn_rnn_base" %in% classes) rlang::env_unbind(object, "flat_weights_")
  Filter(is_absent, setdiff(names(Filter(Negate(is.null), arguments)), arguments_without_fields))
}

# Numbers, given as a vector or a list, as a vector. NULL for anything else.
plain_numbers <- function(x) {
  x <- bare(x)
  is_number <- function(x) is.null(attributes(x)) && is.numeric(x) && length(x) == 1L
  if (is.numeric(x) || (is.list(x) && all(vapply(x, is_number, NA)))) unlist(x)
}
