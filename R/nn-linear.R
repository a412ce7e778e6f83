#' @rdname nn_linear
#' @export
nn_linear <- nn_module(
  "nn_linear",
  initialize = function(in_features, out_features, bias = TRUE) {
    self$in_features <- check_whole_number(in_features, min = 0)
    self$out_features <- check_whole_number(out_features, min = 0)
    self$weight <- empty_parameter(out_features, in_features)
    self$bias <- if (check_flag(bias)) empty_parameter(out_features)
    self$reset_parameters()
  },
  reset_parameters = function() reset_weight_and_bias(self$weight, self$bias),
  forward = function(input) {
    aten("linear", input, member_of(self, "weight"), member_of(self, "bias"))
  }
)

#' @rdname nn_bilinear
#' @export
nn_bilinear <- nn_module(
  "nn_bilinear",
  initialize = function(in1_features, in2_features, out_features, bias = TRUE) {
    self$in1_features <- check_whole_number(in1_features, min = 1)
    self$in2_features <- check_whole_number(in2_features, min = 1)
    self$out_features <- check_whole_number(out_features, min = 1)
    self$weight <- empty_parameter(out_features, in1_features, in2_features)
    self$bias <- if (check_flag(bias)) empty_parameter(out_features)
    self$reset_parameters()
  },
  reset_parameters = function() {
    bound <- 1 / sqrt(self$in1_features)
    nn_init_uniform_(self$weight, -bound, bound)
    if (!is.null(self$bias)) nn_init_uniform_(self$bias, -bound, bound)
    invisible()
  },
  forward = function(input1, input2) aten("bilinear", input1, input2, self$weight, self$bias)
)

#' @rdname nn_identity
#' @export
nn_identity <- nn_module(
  "nn_identity",
  initialize = function(...) NULL,
  forward = function(input) input
)

#' @rdname nn_flatten
#' @export
nn_flatten <- nn_module(
  "nn_flatten",
  initialize = function(start_dim = 2, end_dim = -1) {
    self$start_dim <- check_dimension_number(start_dim)
    self$end_dim <- check_dimension_number(end_dim)
  },
  forward = function(input) torch_flatten(input, start_dim = self$start_dim, end_dim = self$end_dim)
)

#' @rdname nn_flatten
#' @export
nn_unflatten <- nn_module(
  "nn_unflatten",
  initialize = function(dim, unflattened_size) {
    self$dim <- if (is.character(dim)) check_string(dim) else check_dimension_number(dim)
    self$unflattened_size <- check_integers(unflattened_size, min = -1)
    if (is.character(dim) && !rlang::is_named(unflattened_size)) {
      value_error("`unflattened_size` needs names when `dim` is a name, as in `c(h = 2, w = 3)`.")
    }
  },
  forward = function(input) {
    input <- as_operand(input)
    dim <- self$dim
    sizes <- self$unflattened_size
    if (is.character(dim)) {
      aten("unflatten.Dimname", input, dim, sizes, names(sizes))
    } else {
      aten("unflatten.int", input, from_1_based(dim, "dim"), sizes)
    }
  }
)

check_dimension_number <- function(x, arg = deparse(substitute(x))) {
  if (check_whole_number(x, arg = arg) == 0) {
    index_error("Indexing starts at 1 but found a 0. `", arg, "` is 1 for the first dimension.")
  }
  x
}
