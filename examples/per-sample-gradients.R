# Logistic regression with each car's gradient clipped, so that no one car can pull far. This is the
# first half of differentially private training, which then adds noise to the sum.

library(torch)

x <- torch_tensor(scale(mtcars[c("wt", "hp")]))
y <- torch_tensor(mtcars$am)$unsqueeze(2)
largest_norm <- 0.5

model <- nn_linear(2, 1)
for (parameter in model$parameters) nn_init_zeros_(parameter)

# The loss of one car, as a function of the parameters.
loss <- function(parameters, x, y) {
  nnf_binary_cross_entropy_with_logits(nn_functional_call(model, parameters, x), y)
}

# All cars share the parameters. Each has its own row of `x` and of `y`.
per_sample <- torch_vmap(torch_grad(loss), in_dims = list(NULL, 1, 1))

clip <- function(gradients) {
  norm <- sqrt(Reduce(`+`, lapply(gradients, function(gradient) sum(gradient^2))))
  lapply(gradients, function(gradient) gradient * (largest_norm / norm)$clamp(max = 1))
}

optimizer <- optim_sgd(model$parameters, lr = 1)
for (step in 1:100) {
  gradients <- with_no_grad(torch_vmap(clip)(per_sample(model$parameters, x, y)))
  for (name in names(gradients)) model$parameters[[name]]$grad <- gradients[[name]]$mean(1)
  optimizer$step()
}

estimates <- c(as.numeric(model$bias), as.numeric(model$weight))
print(round(stats::setNames(estimates, c("intercept", "wt", "hp")), 2))
