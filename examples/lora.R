# Fine-tuning a small transformer with LoRA. The model first learns to copy a sequence. Then its
# weights are frozen, and changes of low rank teach it to reverse one. Only those are saved.

library(torch)
torch_manual_seed(1)

tokens <- 8
positions <- 5

transformer <- nn_module(
  "transformer",
  initialize = function(width = 32) {
    self$embedding <- nn_embedding(tokens, width)
    self$position <- nn_parameter(torch_randn(positions, width))
    layer <- nn_transformer_encoder_layer(width, 2, 64, dropout = 0, batch_first = TRUE)
    self$encoder <- nn_transformer_encoder(layer, num_layers = 2)
    self$head <- nn_linear(width, tokens)
  },
  forward = function(x) self$head(self$encoder(self$embedding(x) + self$position))
)

sequences <- function(n) torch_randint(1, tokens + 1, c(n, positions), dtype = torch_int64())

accuracy <- function(model, x, y) mean(as_array(with_no_grad(model(x))$argmax(dim = 3) == y))

trainable <- function(model) Filter(function(parameter) parameter$requires_grad, model$parameters)

# The learning rate rises for ten steps, and then falls along a cosine.
train <- function(model, x, y, steps, lr) {
  optimizer <- optim_adamw(trainable(model), lr = lr)
  scheduler <- lr_sequential(optimizer, milestones = 10, list(
    lr_linear(optimizer, start_factor = 0.1, total_iters = 10),
    lr_cosine_annealing(optimizer, T_max = steps - 10)
  ))
  losses <- numeric(steps)
  for (step in seq_len(steps)) {
    optimizer$zero_grad()
    loss <- nnf_cross_entropy(model(x)$flatten(1, 2), y$flatten())
    loss$backward()
    optimizer$step()
    scheduler$step()
    losses[[step]] <- loss$item()
  }
  losses
}

# The base model. Yours would come from a file.
x <- sequences(128)
base <- transformer()
invisible(train(base, x, x, steps = 20, lr = 0.003))

# An adapter adds a product of two thin matrices to a weight. At first that is zero.
lora <- nn_module(
  "lora",
  initialize = function(shape, rank = 4, alpha = 8) {
    self$up <- nn_parameter(torch_zeros(shape[[1]], rank))
    self$down <- nn_parameter(torch_randn(rank, shape[[2]]) / sqrt(shape[[2]]))
    self$scale <- alpha / rank
  },
  forward = function(weight) weight + self$scale * self$up$mm(self$down)
)

# Freezes the model, and adapts the two weights of each attention.
add_adapters <- function(model) {
  model$requires_grad_(FALSE)
  adapt <- function(layer, name) {
    nn_utils_register_parametrization(layer, name, lora(layer[[name]]$shape))
  }
  for (module in model$named_modules()) {
    if (inherits(module, "nn_multihead_attention")) {
      adapt(module, "in_proj_weight")
      adapt(module$out_proj, "weight")
    }
  }
  model
}

model <- add_adapters(base$clone(deep = TRUE))
start <- model$clone(deep = TRUE)
losses <- train(model, x, x$flip(2), steps = 80, lr = 0.02)

# The checkpoint holds the adapters alone. To use it, adapt the base in the same way and load it.
checkpoint <- tempfile(fileext = ".pt")
torch_save(model$state_dict()[names(trainable(model))], checkpoint)

restored <- add_adapters(base$clone(deep = TRUE))
suppressMessages(restored$load_state_dict(torch_load(checkpoint), strict = FALSE))

unseen <- sequences(200)
scores <- sapply(list(base = base, restored = restored), accuracy, unseen, unseen$flip(2))
count <- function(parameters) sum(sapply(parameters, length))
cat(sprintf("Trained %d values beside %d.\n", count(trainable(model)), count(base$parameters)))
cat(sprintf("Reversed correctly: %.0f%% before, %.0f%% after.\n", 100 * scores[1], 100 * scores[2]))
