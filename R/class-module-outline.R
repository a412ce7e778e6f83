# Folding the repeats in a tree that is given as rows, depth-first.

# A label for each row, such as "0: " or "0-5: 6 x ", and NA for one that is folded into another.
# Numbered neighbours are folded if they and all their descendants have the same `text`.
folded_labels <- function(name, depth, text) {
  parent <- parent_rows(depth)
  children <- split(seq_along(parent), factor(parent, seq_along(parent)))
  kinds <- subtree_kinds(name, text, children)
  number <- strtoi(ifelse(grepl("^[0-9]+$", name), name, NA), 10L)
  labels <- ifelse(nzchar(name), paste0(name, ": "), "")
  for (rows in children[lengths(children) > 1L]) {
    repeats <- c(FALSE, diff(kinds[rows]) == 0L & diff(number[rows]) %in% 1L)
    starts <- rows[!repeats]
    ends <- rows[!c(repeats[-1L], FALSE)]
    counts <- number[ends] - number[starts] + 1L
    labels[starts[ends > starts]] <-
      sprintf("%s-%s: %d x ", name[starts], name[ends], counts)[ends > starts]
    labels[rows[repeats]] <- NA
  }
  for (row in which(!is.na(parent))) if (is.na(labels[[parent[[row]]]])) labels[[row]] <- NA
  labels
}

parent_rows <- function(depth) {
  parent <- rep(NA_integer_, length(depth))
  latest <- integer()
  for (row in seq_along(depth)) {
    if (depth[[row]] > 0L) parent[[row]] <- latest[depth[[row]]]
    latest[[depth[[row]] + 1L]] <- row
  }
  parent
}

# The same number for rows whose subtrees read alike.
subtree_kinds <- function(name, text, children) {
  kinds <- integer(length(name))
  known <- utils::hashtab()
  for (row in rev(seq_along(name))) {
    key <- list(text[[row]], name[children[[row]]], kinds[children[[row]]])
    kinds[[row]] <- utils::gethash(known, key) %||% utils::sethash(known, key, row)
  }
  kinds
}
