# Usage, in the repository's root: tools/Rscript examples/sunspots/train.R OUTPUT_FOLDER

library(torch)
library(luz)
source("examples/sunspots/data.R")

output <- commandArgs(trailingOnly = TRUE)[1]
if (is.na(output)) stop("Name the folder to write the model to.", call. = FALSE)
torch_manual_seed(1)

# The scaling is part of the model, so a saved model takes and gives plain sunspot numbers.
forecaster <- nn_module(
  "forecaster",
  initialize = function(center, spread, hidden_size) {
    self$center <- center
    self$spread <- spread
    self$lstm <- nn_lstm(input_size = 1, hidden_size = hidden_size, batch_first = TRUE)
    self$head <- nn_linear(hidden_size, 1)
  },
  forward = function(history) {
    scaled <- (history - self$center) / self$spread
    states <- self$lstm(scaled$unsqueeze(3))[[1]]
    self$head(states[, -1, ]) * self$spread + self$center
  }
)

training <- training_cases()
validation <- validation_cases()
message("Training on ", accelerator()$device, " with ", length(training$outcome), " cases")

fitted <- forecaster %>%
  setup(loss = nn_mse_loss(), optimizer = optim_adam, metrics = list(luz_metric_rmse())) %>%
  set_hparams(center = mean(training$outcome), spread = sd(training$outcome), hidden_size = 32) %>%
  set_opt_hparams(lr = 0.003) %>%
  fit(
    list(training$history, training$outcome),
    valid_data = list(validation$history, validation$outcome),
    epochs = 30,
    callbacks = list(
      luz_callback_model_checkpoint(file.path(output, "checkpoints", "epoch-{epoch:02d}.pt")),
      luz_callback_keep_best_model(),
      luz_callback_early_stopping(patience = 8)
    ),
    verbose = TRUE
  )

luz_save(fitted, file.path(output, "model.rds"))
message("Saved the model of the best epoch to ", file.path(output, "model.rds"))
