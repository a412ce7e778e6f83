# The ancestors of the loss modules. Dependents dispatch on these class names.

nn_loss <- nn_module(
  "nn_loss",
  initialize = function(reduction = "mean") {
    self$reduction <- check_choice(reduction, loss_reductions)
  }
)

nn_weighted_loss <- nn_module(
  "nn_weighted_loss",
  inherit = nn_loss,
  initialize = function(weight = NULL, reduction = "mean") {
    super$initialize(reduction)
    self$weight <- loss_weight_buffer(weight, "weight")
  }
)

# A tensor of the module's own, so that moving the module leaves the caller's where it was.
loss_weight_buffer <- function(weight, arg) {
  if (is_torch_tensor(weight)) {
    nn_buffer(aten("detach", weight))
  } else if (is.numeric(weight)) {
    nn_buffer(torch_tensor(weight + 0))
  } else if (!is.null(weight) && !identical(weight, list())) {
    wrong_type(weight, arg, "a tensor, a numeric vector or NULL")
  }
}
