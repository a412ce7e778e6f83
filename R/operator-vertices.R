#' Sort the vertices of convex polygons
#'
#' Puts the corners of each polygon in anticlockwise order, as the area of the intersection of two
#' rotated boxes needs. It runs on any device.
#'
#' @param vertices A floating tensor of shape (batch, polygons, candidates, 2), centred on a point
#'   inside each polygon. The first 8 candidates are the boxes' corners, and the rest, usually 16,
#'   the crossings of their edges.
#' @param mask A bool tensor of shape (batch, polygons, candidates): which candidates are corners.
#' @param num_valid An integer tensor of shape (batch, polygons): how many are.
#' @return An int32 tensor of shape (batch, polygons, 9) with positions among the candidates,
#'   **counted from 0**. Each row holds up to 8 distinct corners, starting from the positive x axis,
#'   and then the first again. The first crossing that `mask` leaves out fills the rest, and the
#'   whole row where there are fewer than 3 corners.
#' @examplesIf torch_is_installed()
#' vertices <- torch_zeros(1, 1, 24, 2)
#' vertices[1, 1, 1:4, ] <- rbind(c(-1, -1), c(1, 1), c(1, -1), c(-1, 1))
#' mask <- (torch_arange(1, 24) <= 4)$view(c(1, 1, 24))
#' contrib_sort_vertices(vertices, mask, mask$sum(dim = 3))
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
