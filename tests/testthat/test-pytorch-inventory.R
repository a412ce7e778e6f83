# What PyTorch has in nn, optim and distributions. Each name is ours too, in snake case after a
# prefix, or else is in files/pytorch-inventory.tsv with our name for it or the reason for its lack.

inventory_prefixes <- c(
  nn = "nn_", nn.parallel = "nn_", nn.attention = "nn_", nn.functional = "nnf_",
  nn.init = "nn_init_", nn.utils = "nn_utils_", nn.utils.rnn = "nn_utils_rnn_",
  nn.utils.parametrize = "nn_utils_", nn.utils.parametrizations = "nn_utils_",
  nn.utils.prune = "nn_utils_prune_", optim = "optim_",
  optim.lr_scheduler = "lr_", optim.swa_utils = "nn_utils_", distributions = "distr_",
  distributions.constraints = "distr_constraint_"
)

pytorch_names <- function(module) {
  unlist(pytorch(module = module, c(
    "import importlib",
    "found = vars(importlib.import_module('torch.' + module))",
    "home = lambda x: str(getattr(x, '__module__', ''))",
    "is_own = lambda x: isinstance(x, type(len)) or home(x).startswith('torch.' + module)",
    "names = found.get('__all__') or [k for k, x in found.items() if k[0] != '_' and is_own(x)]",
    "[k for k in names if not isinstance(found[k], type(torch))]"
  )))
}

# Where the words of a name such as "ReLU6" begin is a matter of taste.
without_case <- function(names) tolower(gsub("_(?=.)", "", names, perl = TRUE))

test_that("we have all of nn, optim and distributions, or a reason why not", {
  skip_if(libtorch_release() != "2.6", "The reasons are for PyTorch 2.6")
  listed <- read.delim(test_path("files", "pytorch-inventory.tsv"), quote = "")
  exports <- getNamespaceExports("torch")
  unmatched <- unlist(lapply(names(inventory_prefixes), function(module) {
    names <- pytorch_names(module)
    expect_gt(length(names), 2L)
    ours <- paste0(inventory_prefixes[[module]], sub("(?<=[a-z])LR$", "", names, perl = TRUE))
    paste0(module, ".", names)[!without_case(ours) %in% without_case(exports)]
  }))
  patterns <- utils::glob2rx(listed$pytorch)
  matches <- vapply(patterns, grepl, logical(length(unmatched)), unmatched)
  expect_identical(unmatched[rowSums(matches) == 0L], character())
  expect_identical(listed$pytorch[colSums(matches) == 0L], character())

  is_renamed <- nzchar(listed$ours)
  expect_identical(setdiff(listed$ours[is_renamed], exports), character())
  expect_true(all(nzchar(listed$reason[!is_renamed])))
})
