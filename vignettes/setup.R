# Each guide begins with this. With no backend, a guide shows its code and runs none of it.
knitr::opts_chunk$set(
  eval = torch::torch_is_installed(), collapse = TRUE, comment = "#>",
  fig.width = 6, fig.height = 3.6, dpi = 96
)

# What a guide saves goes to a folder of its own.
knitr::opts_knit$set(root.dir = tempfile("guide"))
dir.create(knitr::opts_knit$get("root.dir"))

# For the chunks that use luz.
has_luz <- torch::torch_is_installed() && requireNamespace("luz", quietly = TRUE)

set.seed(1)
if (torch::torch_is_installed()) torch::torch_manual_seed(1)
