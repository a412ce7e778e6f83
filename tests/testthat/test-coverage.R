# The symbols and strings in the tests' code, and the words of the tables that compare with PyTorch.
# The sweep and the simulated device check no value against an outside source, so they do not count.
words_in_tests <- function() {
  files <- dir(test_path(), "^(test|helper)-.*\\.R$", full.names = TRUE)
  words_in <- function(code) {
    if (!is.recursive(code)) {
      return(as.character(code))
    }
    c(names(code), unlist(lapply(as.list(code), words_in), use.names = FALSE))
  }
  code <- lapply(files[!grepl("sweep|coverage", basename(files))], parse, keep.source = FALSE)
  cases <- read_operator_cases()
  unique(c(words_in(code), sub("^\\$", "", vapply(cases, `[[`, "", "name"))))
}

test_that("every export, tensor method and tensor property has a test", {
  words <- words_in_tests()
  # The others belong to coro and magrittr.
  ours <- intersect(getNamespaceExports("torch"), names(asNamespace("torch")))
  names <- c(ours, names(tensor_methods), tensor_properties)
  # A loop over the dimensions builds "nn_conv2d" from "nn_conv".
  is_tested <- names %in% words | sub("[123]d$", "", names) %in% words
  expect(all(is_tested), paste("No test names", toString(names[!is_tested])))
})
