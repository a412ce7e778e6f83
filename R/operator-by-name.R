#' Call an operator by name
#'
#' @description
#' `call_torch_function()` calls a function whose name you give as a string. If this package
#' exports a function of that name, it calls that. Otherwise it drops `torch_` from the name, and
#' calls libtorch's operator of that name.
#'
#' That reaches operators with no R function, such as `torch_tanh_backward`. They are useful in an
#' [autograd_function()].
#'
#' Operators that are not exported can change with libtorch. Its internal ones do not check their
#' arguments, so **wrong arguments can crash R**. Among them are those whose names start with `_`
#' or end in `_backward`.
#'
#' @section What counts from 1:
#' An operator that is not exported takes libtorch's names for its arguments. These count from 1:
#'
#' * Numbers named `dim`, `dim0`, `dim1`, `dim2`, `start_dim`, `end_dim`, `dims`, `dims_self`,
#'   `dims_other` or `index`.
#' * Tensors named `index` or `indices`.
#' * The positions that max pooling and the `unique` operators return.
#' * Any result that libtorch names `indices`.
#' * Any result that counts from 1 in the tensor method of the same name.
#'
#' Every other integer means what it does in libtorch, where positions count from 0.
#'
#' @param name A string that starts with `"torch_"`.
#' @param ... The arguments of the function. If you have them in a list, write `!!!arguments`.
#' @param quiet If `FALSE`, each call warns of the risks above. `TRUE` leaves the warning out.
#' @return What the function returns. Several results of an operator come as an unnamed list.
#' @examplesIf torch_is_installed()
#' # The slope of tanh, from its output y. It is 1 - y^2.
#' y <- torch_tanh(torch_tensor(c(0, 1)))
#' call_torch_function("torch_tanh_backward", torch_ones(2), y, quiet = TRUE)
#'
#' # An exported function, with its arguments in a list
#' arguments <- list(torch_ones(2, 3), dim = 2)
#' call_torch_function("torch_sum", !!!arguments, quiet = TRUE)
#' @seealso [torch_operators] for the conventions of the exported operators.
#' @concept extending
#' @export
call_torch_function <- function(name, ..., quiet = FALSE) {
  check_flag(quiet)
  if (!startsWith(check_string(name), "torch_")) {
    wrong_value(name, "name", "a name that starts with \"torch_\"")
  }
  operator <- substring(name, nchar("torch_") + 1L)
  is_exported <- !is.null(getNamespaceInfo(package_env, "exports")[[name]])
  schemas <- if (!is_exported && grepl("^\\w+$", operator)) operator_schemas(operator)
  if (!is_exported && length(schemas) == 0L) {
    wrong_value(name, "name", "the name of a function of torch or of an operator of libtorch")
  }
  if (!quiet) {
    raise_warning(
      "`call_torch_function()` reaches operators that can change with libtorch, and that can ",
      "crash R on wrong arguments. Pass `quiet = TRUE` to accept that.",
      class = "torch_unchecked_call"
    )
  }
  arguments <- rlang::list2(...)
  if (is_exported) {
    rlang::exec(name, !!!arguments, .env = package_env)
  } else {
    call_operator(operator, schemas, arguments)
  }
}

call_operator <- function(operator, schemas, arguments) {
  schemas <- Filter(function(schema) !is.null(schema_slots(schema, arguments)), schemas)
  shifted <- arguments
  for (schema in schemas) {
    slots <- schema_slots(schema, arguments)
    for (i in seq_along(arguments)) {
      name <- schema$arguments$name[[slots[[i]]]]
      if (operator != "tile" && is_one_based(name, schema$arguments$type[[slots[[i]]]])) {
        value <- shift_argument(arguments[[i]], name, schema$arguments$type[[slots[[i]]]])
        if (!is.null(value)) shifted[[i]] <- value
      }
    }
  }
  result <- do.call(aten, c(list(operator), shifted), quote = TRUE)
  shift_results(result, position_results(operator, schemas))
}

# The parameter of `schema` that each argument fills, or NULL if they do not fit it.
schema_slots <- function(schema, arguments) {
  parameters <- schema$arguments
  is_named <- nzchar(rlang::names2(arguments))
  slots <- match(rlang::names2(arguments), parameters$name)
  slots[!is_named] <- setdiff(which(!parameters$keyword_only), slots)[seq_len(sum(!is_named))]
  required <- which(!parameters$has_default & !endsWith(parameters$type, "?"))
  if (!anyNA(slots) && all(required %in% slots)) slots
}

one_based_numbers <- c(
  "dim", "dim0", "dim1", "dim2", "start_dim", "end_dim", "dims", "dims_self", "dims_other", "index"
)

is_one_based <- function(name, type) {
  startsWith(type, "int") && name %in% one_based_numbers ||
    startsWith(type, "Tensor") && name %in% c("index", "indices")
}

unshifted_parameters <- function(operator) {
  parameters <- lapply(operator_schemas(operator), `[[`, "arguments")
  names <- unlist(lapply(parameters, `[[`, "name"))
  types <- unlist(lapply(parameters, `[[`, "type"))
  setdiff(names, names[as.logical(Map(is_one_based, names, types))])
}

# NULL if `value` is not of the parameter's type, and so is meant for another overload.
shift_argument <- function(value, name, type) {
  if (startsWith(type, "int")) {
    if (is.numeric(unlist(value))) dims_from_1_based(value, name)
  } else if (is.list(value)) {
    lapply(value, shift_argument, name, type)
  } else if (is.numeric(value)) {
    from_1_based(as_integer_tensor(value, name), name)
  } else if (is_torch_tensor(value)) {
    from_1_based(value, name)
  } else {
    value
  }
}

position_results <- function(operator, schemas) {
  unique(unlist(c(
    operator_descriptions[[paste0("$", operator)]]$results,
    lapply(schemas, function(schema) which(schema$returns$name == "indices")),
    if (grepl("max_pool[123]d(_with_indices)?$|^_?unique", operator)) 2L
  )))
}

shift_results <- function(result, positions) {
  if (!is.list(result)) {
    return(if (1L %in% positions) to_1_based(result) else result)
  }
  for (i in intersect(positions, seq_along(result))) result[[i]] <- to_1_based(result[[i]])
  result
}
