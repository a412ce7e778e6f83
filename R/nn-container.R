#' Run layers one after another
#'
#' @description
#' `nn_sequential()` joins modules into one. It passes its input to the first, passes that one's
#' output to the second, and so on. Each module must therefore take one argument. For a model that
#' branches or has several inputs, use [nn_module()].
#'
#' A sequence acts much like a list. `net[[i]]` is its `i`-th module, counting from 1. `net[i]` is a
#' new sequence that shares the chosen modules with `net`. `length()` and `as.list()` work too.
#'
#' @section The names of the layers:
#' The layers are *named* `"0"`, `"1"` and so on, **counting from 0**, so that weights saved by
#' PyTorch fit. The weight of `net[[1]]` is therefore `"0.weight"` in `$parameters` and in a
#' [state dict][nn_module_methods]. If you name the arguments, your names appear only in error
#' messages. `net[i]` numbers its layers afresh, from `"0"`.
#'
#' @param ... Modules, in the order in which they run. Write `!!!layers` to pass a list of them. A
#'   `NULL` is skipped, but uses up its number, so an optional layer does not rename those after it.
#'   `net[[i]]` counts only the layers that are there.
#' @return A module. Calling it returns the output of the last layer.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(
#'   nn_linear(4, 8),
#'   nn_relu(),
#'   nn_linear(8, 1)
#' )
#' x <- torch_randn(2, 4)
#' net(x)
#' names(net$parameters)
#'
#' # One layer, and the first two as a model of their own
#' net[[3]]
#' net[1:2](x)$shape
#'
#' # From a list
#' layers <- lapply(1:3, function(i) nn_linear(4, 4))
#' length(nn_sequential(!!!layers))
#' @seealso [nn_module_list()] to hold layers that you call yourself, and [nn_prune_head()].
#' @concept modules
#' @export
nn_sequential <- nn_module(
  "nn_sequential",
  initialize = function(...) {
    modules <- checked_modules(rlang::list2(...), "..%d")
    private$modules_ <- c(private$modules_, numbered(modules))
    # For messages alone: state dicts go by the numbers.
    labels <- Filter(nzchar, numbered(as.list(names(modules))))
    if (length(labels) > 0L) private$labels_ <- labels
  },
  forward = function(input) run_in_turn(private$modules_, input)
)

#' Hold several modules in a list
#'
#' @description
#' A module does not see layers that it keeps in a plain `list()`, so they are not trained or moved
#' with it. Keep them in one of these containers. A container cannot be called itself: your
#' `forward` method calls the layers in it as it likes.
#'
#' `nn_module_list()` holds modules by position. `x[[i]]` is the `i`-th, counting from 1, and `x[i]`
#' is a new list that shares the chosen ones. `length()` and `as.list()` work as for a list. To loop
#' over it, write `for (layer in as.list(x))`. These methods make it longer, in place:
#'
#' * `$append(module)` adds a module at the end.
#' * `$extend(modules)` adds a list of modules at the end.
#' * `$insert(index, module)` adds a module so that it becomes `x[[index]]`.
#'
#' In `$parameters` and in a state dict, the modules of a list are named `"0"`, `"1"` and so on,
#' counting from 0, as in [nn_sequential()].
#'
#' `nn_module_dict()` holds modules by name. Read or assign one as `x$name` or `x[["name"]]`.
#' `length()`, `names()`, `as.list()` and `x[i]` work as for a named list.
#'
#' @param modules A list of modules.
#' @param dict A list of modules, each with a name of its own.
#' @return A module that has the given modules as its children. They are not copied.
#' @examplesIf torch_is_installed()
#' residual_net <- nn_module(
#'   initialize = function(width, depth) {
#'     layers <- lapply(seq_len(depth), function(i) nn_linear(width, width))
#'     self$layers <- nn_module_list(layers)
#'   },
#'   forward = function(x) {
#'     for (layer in as.list(self$layers)) x <- x + nnf_relu(layer(x))
#'     x
#'   }
#' )
#' net <- residual_net(width = 4, depth = 2)
#' net(torch_randn(1, 4))
#' names(net$parameters)
#'
#' net$layers$append(nn_linear(4, 4))
#' length(net$layers)
#'
#' heads <- nn_module_dict(list(mean = nn_linear(4, 1), scale = nn_linear(4, 1)))
#' heads[["mean"]](torch_randn(1, 4))
#' names(heads)
#' @seealso [nn_parameter_list()] to hold tensors.
#' @concept modules
#' @export
nn_module_list <- nn_module(
  "nn_module_list",
  initialize = function(modules = list()) {
    private$modules_ <- c(private$modules_, numbered(module_list_argument(modules, "modules")))
  },
  append = function(module) {
    register_child(self, next_child_name(self), module)
  },
  extend = function(modules) {
    for (module in module_list_argument(modules, "modules")) {
      register_child(self, next_child_name(self), module)
    }
    invisible(as_callable(self))
  },
  insert = function(index, module) {
    check_whole_number(index, min = 1, max = length(private$modules_) + 1L)
    check_module(module)
    check_no_cycle(self, module, "module")
    private$modules_ <- numbered(append(private$modules_, list(as_callable(module)), index - 1L))
    invisible(as_callable(self))
  }
)

#' @rdname nn_module_list
#' @export
nn_module_dict <- define_module(NULL, nn_Module, id = "nn_module_dict", public = list(
  initialize = function(dict) {
    if (missing(dict)) type_error("`dict` is missing. Give a named list of modules, or `list()`.")
    dict <- module_list_argument(dict, "dict")
    if (length(dict) > 0L && (!rlang::is_named(dict) || anyDuplicated(names(dict)) > 0L)) {
      value_error("Every module in `dict` needs a name of its own, as in `list(name = module)`.")
    }
    private$modules_ <- c(private$modules_, Filter(Negate(is.null), dict))
  }
))

module_list_argument <- function(modules, arg) {
  if (is_container(modules) || is_module_dict(modules)) modules <- as.list(modules)
  if (!is.list(modules) && !is.null(modules)) wrong_type(modules, arg, "a list of modules")
  checked_modules(modules, paste0(arg, "[[%d]]"))
}

is_container <- function(x) is_nn_module(x) && inherits(x, c("nn_sequential", "nn_module_list"))

checked_modules <- function(modules, arg_format) {
  for (i in seq_along(modules)) {
    if (!is.null(modules[[i]])) {
      modules[[i]] <- as_callable(check_module(modules[[i]], sprintf(arg_format, i)))
    }
  }
  as.list(modules)
}

# A skipped NULL keeps its number, so an optional layer does not rename those after it.
numbered <- function(modules) {
  if (length(modules) > 0L) names(modules) <- seq_along(modules) - 1L
  Filter(Negate(is.null), modules)
}

# The generators have these classes too, and are plain functions.
#' @export
length.nn_sequential <- function(x) if (is_nn_module(x)) length(module_private(x)$modules_) else 1L

#' @export
length.nn_module_list <- length.nn_sequential

#' @export
as.list.nn_sequential <- function(x, ...) {
  if (is_nn_module(x)) module_private(x)$modules_ else NextMethod()
}

#' @export
as.list.nn_module_list <- as.list.nn_sequential

#' @export
length.nn_module <- function(x) if (is_module_dict(x)) length(module_private(x)$modules_) else 1L

#' @export
as.list.nn_module <- function(x, ...) {
  if (is_module_dict(x)) as.list(module_private(x)$modules_) else NextMethod()
}

#' @export
`[.nn_sequential` <- function(x, i) nn_sequential(!!!unname(chosen_children(x, i)))

#' @export
`[.nn_module_list` <- function(x, i) nn_module_list(chosen_children(x, i))

#' @export
`[.nn_module` <- function(x, i, ...) {
  if (!is_module_dict(x)) {
    type_error("`[` needs a sequence, list or dict of modules. Use `[[` to get one member.")
  }
  nn_module_dict(chosen_children(x, i))
}

chosen_children <- function(x, i) {
  children <- module_private(x)$modules_
  chosen <- tryCatch(children[i], error = function(error) {
    index_error("`i` does not select modules: ", conditionMessage(error), ".")
  })
  if (anyNA(names(chosen))) {
    index_error("`i` selects a module that is not among the ", length(children), " here.")
  }
  chosen
}

#' Drop the last layers of a module
#'
#' @description
#' `nn_prune_head()` gives a model without its last layers. This turns a trained classifier into a
#' model that returns the features which it learned.
#'
#' The result runs the remaining children one after another, in the order in which they were
#' registered. It does not use the `forward` method of `x`. So any step of that method which is not
#' a child, such as a call of [nnf_relu()], is left out.
#'
#' @param x A module with children. It is not changed.
#' @param head_size How many children to drop from the end. The default is 1. At least one child
#'   must remain.
#' @return A sequential module that shares its children, and so its weights, with `x`. If `x` is not
#'   sequential itself, the children keep their names, and the first one receives all the arguments
#'   of a call.
#' @examplesIf torch_is_installed()
#' net <- nn_sequential(nn_linear(4, 8), nn_relu(), nn_linear(8, 1))
#' features <- nn_prune_head(net, 1)
#' features
#'
#' # The 8 hidden features of each of 2 observations
#' features(torch_randn(2, 4))$shape
#' @seealso [nn_register_forward_hook()] to read the output of any layer while the whole model runs.
#' @concept modules
#' @export
nn_prune_head <- function(x, head_size) UseMethod("nn_prune_head")

#' @export
nn_prune_head.default <- function(x, head_size = 1L) {
  pruned_module(children_before_head(x, head_size))
}

#' @export
nn_prune_head.nn_module <- nn_prune_head.default

#' @export
nn_prune_head.nn_sequential <- function(x, head_size = 1L) {
  nn_sequential(!!!unname(children_before_head(x, head_size)))
}

children_before_head <- function(x, head_size) {
  children <- module_private(check_module(x))$modules_
  if (length(children) == 0L) value_error("`x` has no child modules, so it has no head to drop.")
  check_whole_number(head_size, min = 0, max = length(children) - 1L)
  children[seq_len(length(children) - head_size)]
}

pruned_module <- define_module(NULL, nn_sequential, id = "nn_prune_head", public = list(
  initialize = function(children) private$modules_ <- children,
  forward = function(...) {
    output <- private$modules_[[1L]](...)
    for (module in private$modules_[-1L]) output <- module(output)
    output
  }
))
