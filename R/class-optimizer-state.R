# What an optimizer keeps for each parameter.

# `params` and `values` are parallel lists. For `.process`, see R/class-optimizer-attachment.R.
OptimizerState <- define_class(
  "torch_optimizer_state",
  inherit = NULL,
  public = list(
    params = list(),
    values = list(),
    initialize = function() self$.process <- this_process,
    get = function(param) {
      position <- tensor_position(self, "params", param)
      if (position > 0L) .subset2(self, "values")[[position]]
    },
    set = function(param, value) {
      force(value)
      position <- tensor_position(self, "params", param)
      if (position == 0L) position <- length(.subset2(self, "params")) + 1L
      suspendInterrupts({
        set_item(self, "params", position, if (!is.null(value)) param)
        set_item(self, "values", position, value)
      })
      invisible(self)
    }
  )
)

# R6's own method would leave the copy sharing the tensors.
OptimizerState$public_methods$clone <- entry_point(
  "torch_optimizer_state$clone",
  function(deep = FALSE) {
    copy <- OptimizerState$new()
    copy$.process <- self$.process
    copy$params <- self$params
    copy$values <- if (deep) lapply(self$values, snapshot_state) else self$values
    copy
  }
)

# `get()` and `set()` for many parameters at once.
state_entries <- function(state, params) .subset2(state, "values")[state_positions(state, params)]

set_state_entries <- function(state, params, entries) {
  positions <- state_positions(state, params)
  is_new <- is.na(positions)
  positions[is_new] <- length(state$params) + seq_len(sum(is_new))
  suspendInterrupts({
    if (any(is_new)) state$params[positions] <- params
    state$values[positions] <- entries
  })
}

state_positions <- function(state, params) {
  known <- .subset2(state, "params")
  if (is_same_object(known, params)) {
    return(seq_along(params))
  }
  match(tensor_addresses(params), tensor_addresses(known))
}

# Called from C.
set_state_entry <- function(state, param, name, tensor) {
  entries <- as.list(state$get(param))
  entries[[name]] <- tensor
  state$set(param, entries)
}
