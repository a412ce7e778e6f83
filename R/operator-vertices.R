#' Sort the vertices of convex polygons
#'
#' @description
#' `contrib_sort_vertices()` puts the corners of each polygon in anticlockwise order. It is a step
#' in finding the area that two rotated boxes share, as object detectors do.
#'
#' The shared region is a polygon with at most 8 corners. Each is a corner of one box, or a point
#' where two edges cross. You give all such points as candidates, and mark the real corners.
#'
#' @param vertices A floating tensor of shape `(batch, polygons, candidates, 2)`, with the x and y
#'   of each candidate. The origin must lie inside each polygon, so subtract its centre first. The
#'   first 8 candidates are the boxes' corners. The rest, usually 16, are the crossings of their
#'   edges.
#' @param mask A bool tensor of shape `(batch, polygons, candidates)`. It is `TRUE` for the
#'   candidates that are corners of the polygon.
#' @param num_valid An integer tensor of shape `(batch, polygons)`, with the number of corners that
#'   `mask` marks in each polygon.
#' @return An int32 tensor of shape `(batch, polygons, 9)`. It holds positions among the candidates,
#'   **counted from 0**.
#'
#'   Each row lists up to 8 distinct corners, going round from the positive x axis. It then repeats
#'   the first corner, to close the polygon. The rest of the row is padding, which is the position
#'   of the first crossing that `mask` leaves out. With fewer than 3 corners, the whole row is
#'   padding.
#' @examplesIf torch_is_installed()
#' # The corners of a square, out of order
#' vertices <- torch_zeros(1, 1, 24, 2)
#' vertices[1, 1, 1:4, ] <- rbind(c(-1, -1), c(1, 1), c(1, -1), c(-1, 1))
#' mask <- (torch_arange(1, 24) <= 4)$view(c(1, 1, 24))
#' positions <- contrib_sort_vertices(vertices, mask, mask$sum(dim = 3))
#' positions
#'
#' # Add 1 to use them as indices
#' torch_index_select(vertices[1, 1, , ], 1, positions[1, 1, 1:5] + 1L)
#' @seealso [torch_gather()] to pick the corners of every polygon at once.
#' @concept sorting and counting
#' @export
contrib_sort_vertices <- function(vertices, mask, num_valid) {
  layout <- "(batch, polygons, candidates, 2) with more than 8 candidates"
  shape <- shape_of_rank(vertices, 4L, layout)
  if (shape[[3L]] <= 8L || shape[[4L]] != 2L) wrong_shape(shape, "vertices", layout)
  mask <- check_exact_shape(mask, shape[1:3], "mask")$bool()
  num_valid <- check_exact_shape(as_integer_tensor(num_valid, "num_valid"), shape[1:2], "num_valid")

  corners <- distinct_by_angle(vertices$detach(), mask)
  count <- torch_minimum(corners$count, num_valid$unsqueeze(-1L))$clamp(max = 8L)
  order <- corners$order[, , 1:9]
  filler <- aten("argmin", mask[, , 9:Inf]$to(dtype = "uint8"), -1L, TRUE) + 8L
  place <- aten("arange", 9L, device = vertices$device)
  closed <- torch_where(place < count, order, order[, , 1:1])
  torch_where(place <= count & count >= 3L, closed, filler)$to(dtype = "int32")
}

# The positions, from 0, of the distinct corners and then of the other candidates. Boxes that share
# a corner give it twice.
distinct_by_angle <- function(vertices, mask) {
  angle <- torch_atan2(vertices[, , , 2], vertices[, , , 1]) %% (2 * pi)
  sorted <- aten("sort", angle$masked_fill(!mask, Inf), stable = TRUE, dim = -1L)
  before <- aten("constant_pad_nd", sorted[[1L]], c(1L, -1L), -1)
  is_kept <- sorted[[1L]]$isfinite() & sorted[[1L]] - before > 1e-6
  kept_first <- aten("argsort", (!is_kept)$to(dtype = "uint8"), stable = TRUE, dim = -1L)
  list(
    order = aten("gather", sorted[[2L]], -1L, kept_first), count = is_kept$sum(-1L, keepdim = TRUE)
  )
}
