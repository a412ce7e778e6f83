#' @rdname nn_mse_loss
#' @export
nn_mse_loss <- nn_module(
  "nn_mse_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_mse_loss(input, target, member_of(self, "reduction"))
)

#' @rdname nn_l1_loss
#' @export
nn_l1_loss <- nn_module(
  "nn_l1_loss",
  inherit = nn_loss,
  forward = function(input, target) nnf_l1_loss(input, target, member_of(self, "reduction"))
)

#' @rdname nn_huber_loss
#' @export
nn_smooth_l1_loss <- nn_module(
  "nn_smooth_l1_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", beta = 1) {
    super$initialize(reduction)
    self$beta <- check_number(beta, min = 0)
  },
  forward = function(input, target) {
    nnf_smooth_l1_loss(input, target, self$reduction, self$beta %||% 1)
  }
)

#' @rdname nn_huber_loss
#' @export
nn_huber_loss <- nn_module(
  "nn_huber_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", delta = 1) {
    super$initialize(reduction)
    self$delta <- check_positive_number(delta)
  },
  forward = function(input, target) nnf_huber_loss(input, target, self$reduction, self$delta)
)

#' @rdname nn_gaussian_nll_loss
#' @export
nn_gaussian_nll_loss <- nn_module(
  "nn_gaussian_nll_loss",
  inherit = nn_loss,
  initialize = function(full = FALSE, eps = 1e-06, reduction = "mean") {
    super$initialize(reduction)
    self$full <- check_flag(full)
    self$eps <- check_number(eps, min = 0)
  },
  forward = function(input, target, var) {
    nnf_gaussian_nll_loss(input, target, var, self$full, self$eps, self$reduction)
  }
)

#' @rdname nn_poisson_nll_loss
#' @export
nn_poisson_nll_loss <- nn_module(
  "nn_poisson_nll_loss",
  inherit = nn_loss,
  initialize = function(log_input = TRUE, full = FALSE, eps = 1e-08, reduction = "mean") {
    super$initialize(reduction)
    self$log_input <- check_flag(log_input)
    self$full <- check_flag(full)
    self$eps <- check_number(eps)
  },
  forward = function(input, target) {
    nnf_poisson_nll_loss(input, target, self$log_input, self$full, self$eps, self$reduction)
  }
)

#' @rdname nn_kl_div_loss
#' @export
nn_kl_div_loss <- nn_module(
  "nn_kl_div_loss",
  inherit = nn_loss,
  initialize = function(reduction = "mean", log_target = FALSE) {
    self$reduction <- check_choice(reduction, kl_div_reductions)
    self$log_target <- check_flag(log_target)
  },
  forward = function(input, target) {
    nnf_kl_div(input, target, self$reduction, self$log_target %||% FALSE)
  }
)
