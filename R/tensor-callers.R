# The functions of base R and stats that are not generic, and would go wrong on a tensor. We mask
# none of them, so the methods that they call on the way speak up.

tensor_ways <- c(
  apply = "a method that takes `dim`, or `torch_vmap()`", backsolve = "`linalg_solve_triangular()`",
  colMeans = "`x$mean(dim = 1)`", colSums = "`x$sum(dim = 1)`", cor = "`torch_corrcoef(x$t())`",
  cov = "`torch_cov(x$t())`", det = "`linalg_det()`", diag = "`torch_diag()`",
  "diag<-" = "`x$diagonal()$copy_(value)`", dist = "`torch_cdist()`", eigen = "`linalg_eig()`",
  fivenum = "`quantile()`", ifelse = "`torch_where()`", intersect = "`torch_isin()`",
  IQR = "`quantile()`", is.unsorted = "`na.omit()` in place of `na.rm`",
  kronecker = "`torch_kron()`", lapply = "`x$unbind()`", mahalanobis = "`solve()`",
  outer = "`torch_outer()` or broadcasting", pmax = "`torch_maximum()`", pmin = "`torch_minimum()`",
  rank = "`x$argsort()$argsort()` if there are no ties", Reduce = "`x$unbind()`",
  rowMeans = "`x$mean(dim = 2)`", rowSums = "`x$sum(dim = 2)`", sapply = "`torch_vmap()`",
  sd = "`x$std()`", svd = "`linalg_svd()`", sweep = "broadcasting, as in `x - y`",
  union = "`unique(torch_cat(list(x, y)))`", vapply = "`torch_vmap()`"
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

# The outermost of `names` among them, or NULL. Its code tells, as a trace runs copies of some.
base_caller <- function(names) {
  for (frame in rev(base_frames())) {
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

# What replace() and ave() mean by `x[index] <- value`: a copy, of a dtype that holds the value,
# with positions by R's rules.
replaced_elements <- function(x, index = seq_along(x), value) {
  both <- lapply(common_tensors(list(x = x, values = value)), by_columns)
  if (is_torch_tensor(index) && dtype_kind(index$dtype) == 1L && length(index) == length(x)) {
    positions <- by_columns(index)
  } else {
    all_positions <- structure(seq_along(x), dim = if (x$ndim > 1L) x$shape)
    positions <- c(with_classed_errors(all_positions[r_values(index)]))
    if (anyNA(positions)) index_error("`list` must select among ", length(x), " positions.")
  }
  result <- put_elements(aten("clone", both$x), positions, value = both$values)
  if (x$ndim == 1L) result else from_columns(result, x$shape)
}

# `[<-`, whoever calls.
put_elements <- function(x, ..., value) .External2(ffi_index_put, x, TRUE, value)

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
