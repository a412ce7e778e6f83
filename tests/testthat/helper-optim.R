# A small problem that R and PyTorch both solve: two parameters and a gradient that depends on them.

toy_parameters <- function(dtype = "float32") {
  list(
    w = torch_tensor(matrix(c(0.5, -1, 2, 0.25, -0.75, 1.5), 2), dtype, requires_grad = TRUE),
    b = torch_tensor(c(1, -2), dtype, requires_grad = TRUE)
  )
}

toy_loss <- function(params) (params$w^3)$sin()$sum() + (params$b * params$w$sum())$cos()$sum()

toy_steps <- function(opt, params, steps) {
  for (step in seq_len(steps)) {
    opt$zero_grad()
    toy_loss(params)$backward()
    opt$step()
  }
  params
}

toy_python <- "
def steps(opt, n):
    for _ in range(n):
        opt.zero_grad()
        ((w ** 3).sin().sum() + (b * w.sum()).cos().sum()).backward()
        opt.step()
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
  adadelta = function(params) optim_adadelta(params)
)

two_groups <- function(generator = optim_sgd, ...) {
  params <- toy_parameters()
  generator(list(list(params = params$w), list(params = params$b, lr = 0.5)), lr = 0.1, ...)
}

current_rates <- function(opt) vapply(opt$param_groups, `[[`, 0, "lr")
