tensor_method("random_", function(from, to, generator = NULL) {
  if (missing(to)) {
    # PyTorch reads a single number as `to`, so either reading would surprise somebody.
    if (!missing(from)) value_error("Give `to` as well as `from`; `to = NULL` means no limit.")
    aten("random_.default", self, generator = generator)
  } else {
    aten("random_.from", self, if (missing(from)) 0L else from, to, generator = generator)
  }
})
