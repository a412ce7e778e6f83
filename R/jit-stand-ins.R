# Base R's functions would read a traced vector, and so freeze it. While a trace runs, R code
# therefore finds stand-ins under their names, from R/jit-vectors.R. It finds them in a scope that
# is put between a function and its own environment. Code that is not reached in this way only
# freezes more.

local_stand_ins <- function(frame = parent.frame()) {
  level <- compiler::enableJIT(-1L)
  restore_on_exit(frame = frame, {
    compiler::enableJIT(level)
    # A function that the traced code has made may live on.
    for (scope in tracer$scopes) rm(list = names(scope), envir = scope)
    tracer$reads <- tracer$scopes <- tracer$copies <- tracer$copy <- NULL
  })
  # Compiling the copies would take longer than running them.
  compiler::enableJIT(0L)
  tracer$reads <- tracer$scopes <- list()
  tracer$copies <- new.env()
  tracer$copy <- copy_with_stand_ins
}

# A module's callers hold copies of `forward`, which only the way of the hooks can redirect.
local_traceable_forwards <- function(module, frame = parent.frame()) {
  is_redirected <- function(each) {
    forward <- module_method(each, "forward")
    is_copyable(forward) && is.null(module_private(each)$forward_hooks_)
  }
  modules <- Filter(is_redirected, module_tree(module))
  restore_on_exit(for (each in modules) remove_hook(each, ""), frame)
  for (each in modules) set_hooks(each, no_hooks())
}

is_copyable <- function(fn) {
  typeof(fn) == "closure" && !is.object(fn) && !is_entry_stub(fn) && !sees_own_scope(body(fn))
}

sees_own_scope <- function(code) {
  any(c("environment", "parent.env", "sys.function") %in% all.names(code))
}

copy_with_stand_ins <- function(fn) {
  if (!is_copyable(fn)) {
    return(fn)
  }
  address <- rlang::obj_address(fn)
  if (is.null(tracer$copies[[address]])) {
    scope <- scope_for(body(fn), environment(fn))
    # From the source, as compiled code has base R's operators built in.
    copy <- as.function.default(c(formals(fn), list(body(fn))), scope)
    tracer$copies[[address]] <- list(copy, fn)
  }
  tracer$copies[[address]][[1L]]
}

# Called from C, for the code that a stub runs in its frame.
traced_entry <- function(name, frame) {
  code <- entry_code(name)
  if (!tracer$is_checking && !sees_own_scope(code)) {
    parent.env(frame) <- scope_for(code, parent.env(frame))
  }
  code
}

scope_for <- function(code, home) {
  scope <- new.env(parent = home)
  tracer$scopes[[length(tracer$scopes) + 1L]] <- scope
  used <- all.names(code, unique = TRUE)
  helpers <- if (identical(topenv(home), package_env)) {
    setdiff(used[vapply(used, exists, NA, package_env, inherits = FALSE)], tracer_functions)
  } else {
    # One that is also passed around stays itself, so that identical() knows it.
    setdiff(used, c(all.vars(code), names(baseenv())))
  }
  replaced <- intersect(c(used, "[<-", "[[<-"), c(names(stand_ins), copied_base_functions))
  for (name in union(replaced, helpers)) {
    if (exists(name, home)) makeActiveBinding(name, binding_to(name, home), scope)
  }
  scope
}

# These work on the examples of traced vectors, or on the caller's frame.
tracer_functions <- c(
  "traceable", "traced_item", "traced_size", "traced_tensor", "example_value", "only_checks_values"
)

copied_base_functions <- c("nrow", "ncol", "NROW", "NCOL", "replace", "append")

# The variable stays where it is, and may hold something else at each use.
binding_to <- function(name, home) {
  force(name)
  force(home)
  function(value) {
    if (missing(value)) {
      replacement_for(name, get(name, home), topenv(home))
    } else {
      eval(call("<<-", as.name(name), quote(.value)), list(.value = value), home)
    }
  }
}

# Other packages' helpers are left alone: they take no tensors, and some inspect their callers.
replacement_for <- function(name, value, top) {
  stand_in <- stand_ins[[name]]
  if (!is.null(stand_in) && is_same_object(value, original_function(name))) {
    return(stand_in)
  }
  home <- if (typeof(value) == "closure") topenv(environment(value))
  is_helper <- identical(home, top) || identical(home, globalenv())
  if (is_helper || name %in% copied_base_functions) traceable(value) else value
}

original_function <- function(name) {
  if (name %in% c("head", "tail")) getExportedValue("utils", name) else baseenv()[[name]]
}

stand_ins <- new.env(parent = emptyenv())

# The function that `caller` meant. S3 dispatch looks for a method where the generic is called.
as_called_from <- function(caller, original, operands) {
  has_method <- function(x) is.object(x) && !is_torch_tensor(x)
  if (!any(vapply(operands, has_method, NA))) {
    return(original)
  }
  scope <- list2env(list(.original = original), parent = caller)
  eval(quote(function(...) .original(...)), scope)
}

# `rule(original, call, ...)` runs in place of each function of `names` if an operand is traced. An
# operand is any argument, or with `only_first` the first. Objects go to their methods, unless the
# function is not `generic`. `call` is NULL unless the user wrote it.
define_stand_ins <- function(names, rule, only_first = FALSE, generic = TRUE, in_lists = FALSE) {
  force(rule)
  lapply(names, function(name) {
    stand_ins[[name]] <- function(...) {
      original <- original_function(name)
      operands <- if (only_first && ...length() > 0L) list(..1) else list(...)
      is_first <- !only_first || c(...names(), "")[[1L]] %in% c("", NA, "x")
      if (is_first && any_traced(operands, in_lists) && !(generic && any_object(operands))) {
        is_ours <- identical(topenv(parent.frame()), package_env)
        rule(original, if (!is_ours) sys.call(), ...)
      } else {
        as_called_from(parent.frame(), original, operands)(...)
      }
    }
  })
}

any_object <- function(items) any(vapply(items, is.object, NA))

any_traced <- function(items, in_lists = FALSE) {
  for (x in items) {
    is_inside <- in_lists && is.list(x) && !is.object(x) && any_traced(x)
    if (is_inside || !is.null(traced_parts(x))) {
      return(TRUE)
    }
  }
  FALSE
}

stand_ins[["::"]] <- function(pkg, name) {
  name <- as.character(substitute(name))
  value <- getExportedValue(as.character(substitute(pkg)), name)
  if (is.null(stand_ins[[name]])) value else replacement_for(name, value, emptyenv())
}

# For the methods in `self$helper()`, `private$helper()` and `super$forward()`. An export to ONNX
# sets `labelled(method)`, to know whose code is running.
stand_ins[["$"]] <- function(x, name) {
  access <- as.call(list(.Primitive("$"), quote(.x), substitute(name)))
  value <- if (is.object(x) && !is_torch_tensor(x)) {
    eval(access, list(.x = x), parent.frame())
  } else {
    eval(access, list(.x = x))
  }
  is_method <- typeof(value) == "closure" && exists("self", environment(value), inherits = FALSE)
  if (!is_method || is.object(value)) {
    return(value)
  }
  if (is.null(tracer$labelled)) traceable(value) else tracer$labelled(value)
}
