# Rewrites the package's own code while it is being installed, so that it can be written plainly and
# still skip the R calls that cost more than a small kernel.

# `code` with `rewrite` applied to each call, innermost first. What is quoted or assigned to stays.
rewrite_calls <- function(code, rewrite) {
  head <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  if (head %in% c("quote", "bquote", "substitute", "~")) {
    return(code)
  }
  positions <- if (head %in% c("<-", "<<-")) 3L else seq_along(code)
  for (i in positions) {
    if (is.call(code[[i]])) code[[i]] <- rewrite_calls(code[[i]], rewrite)
  }
  rewrite(code, head)
}

rewrite_body <- function(fn, name, rewrite) {
  if (is.function(fn) && !is.object(fn) && name %in% all.names(body(fn)) && is.call(body(fn))) {
    body(fn) <- rewrite_calls(body(fn), rewrite)
  }
  fn
}

inline_aten <- function(fn) {
  rewrite_body(fn, "aten", function(code, head) {
    if (head == "aten") as.call(c(quote(.External), quote(ffi_aten), as.list(code)[-1L])) else code
  })
}

# `self$name` without S3 dispatch, for a module's method. Only in an operator's arguments: elsewhere
# the text may be deparsed for a message.
inline_members <- function(fn) {
  rewrite_body(fn, "self", function(code, head) {
    for (i in seq_along(code)[head == "aten" || startsWith(head, "nnf_")]) {
      if (is_own_member(code[[i]])) {
        code[[i]] <- call(".Call", quote(ffi_module_member), quote(self), deparse(code[[i]][[3L]]))
      }
    }
    code
  })
}

is_own_member <- function(code) {
  is.call(code) && identical(code[[1L]], quote(`$`)) && identical(code[[2L]], quote(self))
}
