# Iterators in coro's sense: functions that return the next value, or `coro::exhausted()`.

is_end <- function(x) is.symbol(x) && coro::is_exhausted(x)

# The attribute lets a batch sampler slice the order instead of making a call for each item.
order_iterator <- function(order) structure(coro::as_iterator(order), torch_order = order)

slice_iterator <- function(values, size, drop_last) {
  last <- if (drop_last) length(values) %/% size * size else length(values)
  done <- 0
  function() {
    if (done >= last) {
      return(coro::exhausted())
    }
    first <- done + 1
    done <<- min(done + size, last)
    values[first:done]
  }
}

# Lists of `size` values. `iterator` is not called again once it has ended.
chunk_iterator <- function(iterator, size, drop_last) {
  force(iterator)
  force(size)
  force(drop_last)
  ended <- FALSE
  function() {
    chunk <- list()
    count <- 0L
    while (!ended && count < size) {
      value <- iterator()
      if (is_end(value)) {
        ended <<- TRUE
      } else {
        count <- count + 1L
        chunk[count] <- list(value)
      }
    }
    if (count == 0L || (drop_last && count < size)) coro::exhausted() else chunk
  }
}

map_iterator <- function(iterator, fn) {
  force(iterator)
  force(fn)
  ended <- FALSE
  function() {
    value <- if (!ended) iterator()
    ended <<- ended || is_end(value)
    if (ended) coro::exhausted() else fn(value)
  }
}
