# Usage: tools/Rscript tests/testthat/files/make-script-1.R FOLDER
#
# How the files in script-1/ were made, with torch 1.1.0. test-jit-save.R opens them.

library(torch)

folder <- commandArgs(trailingOnly = TRUE)[[1L]]
stopifnot(!file.exists(folder), dir.create(folder))

model <- nn_sequential(nn_linear(2, 1), nn_dropout(), nn_relu())
model$load_state_dict(list(`0.weight` = torch_tensor(cbind(1, 2)), `0.bias` = torch_tensor(0.5)))
traced <- jit_trace(model, torch_ones(1, 2))
objects <- list(
  module = traced, method = traced$evalforward, operator = jit_ops$aten$neg,
  code = jit_compile(c("def scale(x, by: float):", "  return x * by"))
)

jit_save(traced, file.path(folder, "module.pt"))
torch_save(objects, file.path(folder, "objects.pt"))
saveRDS(objects, file.path(folder, "objects.rds"))
