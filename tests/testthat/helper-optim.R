# A small problem that R and PyTorch both solve: two parameters and a gradient that depends on them.

toy_parameters <- function(dtype = "float32") {
  list(
    w = torch_tensor(matrix(c(0.5, -1, 2, 0.25, -0.75, 1.5), 2), dtype, requires_grad = TRUE),
    b = torch_tensor(c(1, -2), dtype, requires_grad = TRUE)
  )
}

toy_loss <- function(params) (params$w^3)$sin()$sum() + (params$b * params$w$sum())$cos()$sum()

toy_steps <- function(opt, params, steps) {
  closure <- function() {
    opt$zero_grad()
    loss <- toy_loss(params)
    loss$backward()
    loss
  }
  for (step in seq_len(steps)) opt$step(closure)
  params
}

toy_python <- "
def steps(opt, n):
    def closure():
        opt.zero_grad()
        loss = (w ** 3).sin().sum() + (b * w.sum()).cos().sum()
        loss.backward()
        return loss
    for _ in range(n):
        opt.step(closure)
    return dict(w=w, b=b)
"

toy_values <- function(params) lapply(params, as_array)

# Each built-in optimizer with the options that make it keep the most state.
stateful_optimizers <- list(
  sgd = function(params) optim_sgd(params, lr = 0.01, momentum = 0.9),
  adam = function(params) optim_adam(params, lr = 0.05, amsgrad = TRUE),
  adamw = function(params) optim_adamw(params, lr = 0.05, amsgrad = TRUE),
  rmsprop = function(params) optim_rmsprop(params, momentum = 0.5, centered = TRUE),
  adagrad = function(params) optim_adagrad(params, lr_decay = 0.1),
  adadelta = function(params) optim_adadelta(params),
  asgd = function(params) optim_asgd(params, lambda = 0.1, t0 = 1),
  rprop = function(params) optim_rprop(params),
  adamax = function(params) optim_adamax(params),
  nadam = function(params) optim_nadam(params, weight_decay = 0.1, decoupled_weight_decay = TRUE),
  radam = function(params) optim_radam(params, maximize = TRUE),
  adafactor = function(params) optim_adafactor(params),
  climbing_sgd = function(params) optim_sgd(params, lr = 0.01, momentum = 0.9, maximize = TRUE),
  ignite_sgd = function(params) optim_ignite_sgd(params, lr = 0.01, momentum = 0.9),
  ignite_adam = function(params) optim_ignite_adam(params, lr = 0.05, amsgrad = TRUE),
  ignite_adamw = function(params) optim_ignite_adamw(params, lr = 0.05, amsgrad = TRUE),
  ignite_rmsprop = function(params) optim_ignite_rmsprop(params, momentum = 0.5, centered = TRUE),
  ignite_adagrad = function(params) optim_ignite_adagrad(params, lr_decay = 0.1),
  lbfgs = function(params) {
    optim_lbfgs(params, max_iter = 2, history_size = 3, line_search_fn = "strong_wolfe")
  }
)

two_groups <- function(generator = optim_sgd, ...) {
  params <- toy_parameters()
  generator(list(list(params = params$w), list(params = params$b, lr = 0.5)), lr = 0.1, ...)
}

current_rates <- function(opt) vapply(opt$param_groups, `[[`, 0, "lr")
