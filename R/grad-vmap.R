#' Run a function on each sample of a batch
#'
#' `torch_vmap()` turns a function of one sample into a function of a batch. The result is what you
#' would get by calling `f` on each slice, as [base::apply()] does, and stacking the results.
#' But `f` runs only once, and each operator in it acts on all the samples together. The few
#' operators that cannot do that take the samples in turn.
#'
#' You can nest it, and combine it with [torch_grad()] and its relatives.
#'
#' @section Writing the function:
#' Inside `f`, a tensor has the shape of one sample. Dimensions and positions count from 1, as
#' everywhere. These things need care:
#'
#' * R cannot read a tensor whose values differ between samples. So an `if` cannot depend on one.
#'   Use [torch_where()] instead. `print()` works, and shows all the samples.
#' * The shape of a tensor cannot depend on values, as that of `x[x > 0]` does.
#' * To fill a new tensor with a sample's values, make it from the sample. Use `x$new_zeros()` or
#'   `torch_zeros_like(x)`, and not `torch_zeros()`.
#' * A sample with no dimensions gains one if an R value is on the left of an operator, or if you
#'   compare it with an R value. So mapping `function(x) 2 * x` or `function(x) x > 0` over a vector
#'   gives a matrix with one column. Write `x * 2` or `x$gt(0)` to get a vector.
#' * Return everything that you need. A sample's tensor that `f` stores elsewhere cannot be used
#'   afterwards.
#'
#' @param f A function or a module. Its arguments and its result may be nested lists of tensors.
#' @param in_dims The dimension of the arguments that runs over the samples, from 1. One number
#'   applies to every tensor. A list or a vector has an item for each argument, in order or by name.
#'   An item of `NULL` or `NA` means that every sample gets the whole of that argument. If an
#'   argument is a list, its item may be a list too.
#' @param out_dims The dimension of the result that will run over the samples, from 1. It takes the
#'   same forms as `in_dims`. Use `NULL` or `NA` for a part of the result that is the same for all
#'   samples, or is not a tensor.
#' @param randomness What a random operator such as dropout does. With `"error"` it fails. With
#'   `"same"`, all samples get the same random numbers. With `"different"`, each gets its own. R's
#'   own random numbers are allowed only with `"same"`.
#' @param chunk_size The largest number of samples to compute at once. A smaller number saves
#'   memory. `NULL` takes them all.
#' @return A function with the arguments of `f`. Each tensor that it returns has one more dimension
#'   than that of `f`, at `out_dims`, and the same dtype.
#' @examplesIf torch_is_installed()
#' points <- torch_tensor(rbind(c(3, 4), c(1, 0), c(0, 2)))
#'
#' # torch_dot() takes two vectors. This applies it to each row.
#' torch_vmap(torch_dot)(points, points)
#'
#' # Every row gets the same centre
#' distance <- function(x, centre) sqrt(sum((x - centre)^2))
#' torch_vmap(distance, in_dims = list(1, NULL))(points, torch_zeros(2))
#'
#' # The columns as samples
#' torch_vmap(function(x) x / sum(x), in_dims = 2, out_dims = 2)(points)
#' @seealso `vignette("transforms", package = "torch")`.
#' @concept function transforms
#' @export
torch_vmap <- function(f, in_dims = 1, out_dims = 1, randomness = "error", chunk_size = NULL) {
  transformed_function(
    "torch_vmap$call", f,
    in_dims = check_sample_dims(in_dims, "in_dims"),
    out_dims = check_sample_dims(out_dims, "out_dims"),
    randomness = check_choice(randomness, randomness_modes),
    chunk_size = check_chunk_size(chunk_size)
  )
}

entry_point("torch_vmap$call", function() call_vmap(transformed_call(environment())))

check_chunk_size <- function(chunk_size) {
  if (!is.null(chunk_size)) check_whole_number(chunk_size, min = 1)
}

check_sample_dims <- function(dims, arg) {
  numbers <- unlist(dims)
  if (!is.null(numbers) && !is.atomic(numbers)) wrong_type(dims, arg, "one or more dimensions")
  for (dim in numbers[!is.na(numbers)]) from_1_based(check_whole_number(dim, arg = arg), arg)
  dims
}

call_vmap <- function(call) {
  tensors <- tensors_within(call$arguments)
  dims <- sample_dims(call$arguments, call$in_dims, "in_dims", NULL)
  is_mapped <- !is.na(dims)
  batches <- Map(samples_first, tensors[is_mapped], dims[is_mapped])
  run <- function(...) {
    tensors[is_mapped] <- list(...)
    call_with(call$f, with_tensors(call$arguments, tensors))
  }
  seed <- r_random_state()
  result <- mapped_in_chunks(run, batches, call$out_dims, call$randomness, call$chunk_size)
  if (call$randomness != "same" && !identical(seed, r_random_state())) {
    runtime_error(
      "`f` drew R's random numbers, which are the same for all samples. Use `torch_rand()` and ",
      "its relatives with `randomness = \"different\"`, or give `randomness = \"same\"`."
    )
  }
  result
}

# For each tensor in `x`, its dimension in `dims`, or NA. `path` leads to `x`.
sample_dims <- function(x, dims, arg, path) {
  is_single <- is.null(dims) || is.atomic(dims) && length(dims) == 1L && is.null(names(dims))
  if (is_single && (is.null(dims) || is.na(dims))) {
    return(rep(NA_real_, length(tensors_within(x))))
  }
  if (typeof(x) != "list") {
    if (!is_single) wrong_value(dims, arg, paste0("one dimension for `", path, "`"))
    return(if (is_torch_tensor(x)) dims else check_unmapped(x, arg, path))
  }
  items <- unclass(x)
  if (!is_single) dims <- matched_dims(as.list(dims), items, arg, path)
  unlist(lapply(seq_along(items), function(i) {
    own <- if (is_single) dims else dims[[i]]
    sample_dims(items[[i]], own, arg, item_path(path, names(items)[i], i))
  }))
}

# An argument may be a setting. A vector of R's was more likely meant to be split.
check_unmapped <- function(x, arg, path) {
  is_data <- (is.numeric(x) || is.logical(x)) && length(x) > 1L
  if (is_data || arg == "out_dims" && !is.null(x)) {
    type_error(
      "`", path, "` is ", describe(x), ", and only a tensor has samples. ",
      "Make it a tensor, or give NULL for it in `", arg, "`."
    )
  }
}

matched_dims <- function(dims, items, arg, path) {
  by_name <- any(nzchar(rlang::names2(dims)))
  if (length(dims) != length(items) || by_name && !setequal(names(dims), rlang::names2(items))) {
    value_error(
      "`", arg, "` must have an item for each of the ", length(items),
      if (is.null(path)) " arguments" else paste0(" items of `", path, "`"),
      if (by_name) paste0(": ", toString(names(items))), ". Give NULL for one that has no samples."
    )
  }
  if (by_name && !identical(names(dims), names(items))) dims[names(items)] else dims
}

# `dim` as libtorch counts it, among `rank` dimensions.
sample_dim <- function(dim, rank, arg) {
  if (abs(dim) > rank) {
    index_error("`", arg, "` is ", dim, " for a tensor with ", rank, " dimensions, batch included.")
  }
  (dim - (dim > 0)) %% rank
}

samples_first <- function(x, dim) {
  dim <- sample_dim(dim, x$ndim, "in_dims")
  if (dim == 0) x else aten("movedim.int", x, dim, 0L)
}

batch_size_of <- function(batches) {
  sizes <- unique(vapply(batches, function(x) as.numeric(x$shape[[1L]]), 0))
  if (length(sizes) == 0L) value_error("No argument has samples. Give a tensor, and its `in_dims`.")
  if (length(sizes) > 1L) {
    value_error(
      "The arguments have different numbers of samples: ", toString(sizes), ". ",
      "Give NULL in `in_dims` for one that all samples share."
    )
  }
  sizes
}

mapped_in_chunks <- function(fn, batches, out_dims = 1, randomness = "error", chunk_size = NULL) {
  size <- batch_size_of(batches)
  if (is.null(chunk_size) || chunk_size >= size) {
    return(mapped(fn, batches, size, out_dims, randomness))
  }
  start <- if (randomness == "same") random_state()
  results <- lapply(seq(0, size - 1, by = chunk_size), function(first) {
    if (!is.null(start)) restore_random_state(start)
    count <- min(chunk_size, size - first)
    chunks <- lapply(batches, function(x) aten("narrow", x, 0L, first, count))
    mapped(fn, chunks, count, out_dims, randomness)
  })
  dims <- sample_dims(results[[1L]], out_dims, "out_dims", "f(...)")
  parts <- .mapply(list, lapply(results, tensors_within), NULL)
  with_tensors(results[[1L]], Map(parts, dims, f = function(part, dim) {
    if (is.na(dim)) part[[1L]] else aten("cat", part, dim - (dim > 0))
  }))
}

# `fn` gets a sample of each of `batches`.
mapped <- function(fn, batches, size, out_dims = 1, randomness = "error") {
  force(batches)
  local_layer("batch", size, randomness)
  result <- call_with(fn, wrapped(batches))
  outputs <- tensors_within(result)
  dims <- sample_dims(result, out_dims, "out_dims", "f(...)")
  is_shared <- is.na(dims)
  if (!is.null(unlist(insides(outputs[is_shared])))) {
    value_error("A result of `f` differs by sample, but its `out_dims` is NULL. Give a dimension.")
  }
  outputs[!is_shared] <- stacked_samples(outputs[!is_shared])
  for (i in which(dims != 1)) {
    dim <- sample_dim(dims[[i]], outputs[[i]]$ndim, "out_dims")
    outputs[[i]] <- aten("movedim.int", outputs[[i]], 0L, dim)
  }
  with_tensors(result, outputs)
}
