# The functions of base R and stats that are not generic, and would go wrong on a tensor. We mask
# none of them, so the methods that they call on the way speak up.

tensor_ways <- c(
  colMeans = "`x$mean(dim = 1)`", colSums = "`x$sum(dim = 1)`", cor = "`torch_corrcoef(x$t())`",
  cov = "`torch_cov(x$t())`", det = "`linalg_det()`", diag = "`torch_diag()`",
  "diag<-" = "`x$diagonal()$copy_(value)`", fivenum = "`quantile()`", ifelse = "`torch_where()`",
  intersect = "`torch_isin()`", is.unsorted = "`na.omit()` in place of `na.rm`",
  outer = "`torch_outer()` or broadcasting", pmax = "`torch_maximum()`", pmin = "`torch_minimum()`",
  rank = "`x$argsort()$argsort()` if there are no ties",
  rowMeans = "`x$mean(dim = 2)`", rowSums = "`x$sum(dim = 2)`",
  sweep = "broadcasting, as in `x - y`", union = "`unique(torch_cat(list(x, y)))`"
)

is_r_itself <- function(frame) {
  switch(environmentName(topenv(frame)), base = , stats = , graphics = , grDevices = TRUE, FALSE)
}

# The frames of R's own code that have led to the running method, from the innermost.
base_frames <- function() {
  frames <- integer()
  for (frame in calling_frames()) {
    if (is_r_itself(sys.frame(frame))) {
      frames <- c(frames, frame)
    } else if (!identical(topenv(sys.frame(frame)), package_env)) {
      break
    }
  }
  frames
}

# The one of `names` that is among them, or NULL. Its code tells, as a trace runs copies of some.
base_caller <- function(names) {
  for (frame in base_frames()) {
    code <- body(sys.function(frame))
    name <- Find(function(name) identical(code, body(r_function(name))), names)
    if (!is.null(name)) {
      return(name)
    }
  }
}

# From stats, which sees base, graphics and utils too.
r_function <- function(name) get(name, environment(stats::ave), mode = "function")

refuse_base_callers <- function(names, cause = "cannot take a tensor") {
  name <- base_caller(names)
  if (!is.null(name)) {
    type_error(
      "`", name, "()` is not generic, and ", cause, ". Use ", tensor_ways[[name]],
      ", or convert the tensor with `as_array()`."
    )
  }
}

refuse_to_lose_gradient <- function(x, names) {
  if (needs_gradient(x)) refuse_base_callers(names, "would lose this tensor's gradient")
}

# R's code takes `[<-` to change a copy, and an index matrix to hold pairs.
target_for_base_r <- function(x) {
  refuse_base_callers("diag<-")
  if (is.null(base_caller(c("replace", "ave")))) x else aten("clone", x)
}

# Packages ask these in order to know whether to convert, so a tensor must say no.
#' @rawNamespace S3method(is.matrix, torch_tensor, is_no_array)
#' @rawNamespace S3method(is.array, torch_tensor, is_no_array)
is_no_array <- function(x) {
  # lapply() and its like only ask on the user's behalf.
  if (is_r_itself(parent.frame()) && .Generic %in% all.names(body(sys.function(sys.parent())))) {
    refuse_base_callers(c("rowSums", "colSums", "rowMeans", "colMeans", "diag", "cor", "cov"))
    if (x$ndim > 1L) {
      type_error(
        "`", deparse(sys.call(min(base_frames())), nlines = 1L), "` would take a tensor of shape ",
        sizes_text(x$shape), " for a vector. Convert the tensor with `as_array()`."
      )
    }
  }
  FALSE
}

#' @rawNamespace S3method("names<-", torch_tensor, refuse_element_names)
#' @rawNamespace S3method("dimnames<-", torch_tensor, refuse_element_names)
refuse_element_names <- function(x, value) {
  if (!is.null(unlist(value))) {
    type_error("A tensor's elements cannot have names. Convert it with `as_array()` first.")
  }
  x
}
