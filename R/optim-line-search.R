# A search along one direction for a step that meets the strong Wolfe conditions.
# A point is a list of its step `t`, its `loss`, and the loss's `slope` along the direction.
# The constants are PyTorch's, so that both try the same points.

wolfe_decrease <- 1e-4
wolfe_curvature <- 0.9
wolfe_max_trials <- 25L
wolfe_min_width <- 1e-9

# `try_step(t)` gives the point at `t`. `reach` is how far a step of 1 moves any one element.
strong_wolfe <- function(try_step, start, t, reach) {
  previous <- start
  point <- try_step(t)
  for (trial in seq_len(wolfe_max_trials)) {
    overshot <- !decreases_enough(point, start) || (trial > 2L && point$loss >= previous$loss)
    if (!overshot && is_flat_enough(point, start)) {
      return(point)
    }
    if (overshot || isTRUE(point$slope >= 0)) {
      trials_left <- wolfe_max_trials - trial + 1L
      return(narrow_bracket(try_step, start, list(previous, point), reach, trials_left))
    }
    t <- cubic_minimum(previous, point, c(point$t + 0.01 * (point$t - previous$t), 10 * point$t))
    previous <- point
    point <- try_step(t)
  }
  lowest_first(list(start, point))[[1L]]
}

# A loss of NaN counts as too far, so the search backs away from it.
decreases_enough <- function(point, start) {
  isTRUE(point$loss <= start$loss + wolfe_decrease * point$t * start$slope)
}

is_flat_enough <- function(point, start) isTRUE(abs(point$slope) <= -wolfe_curvature * start$slope)

lowest_first <- function(points) {
  if (isTRUE(points[[2L]]$loss < points[[1L]]$loss)) rev(points) else points
}

# An acceptable step lies between the two `ends`.
narrow_bracket <- function(try_step, start, ends, reach, trials) {
  ends <- lowest_first(ends)
  was_near_edge <- FALSE
  for (trial in seq_len(trials)) {
    low <- ends[[1L]]
    high <- ends[[2L]]
    limits <- range(low$t, high$t)
    if (!isTRUE(diff(limits) * reach >= wolfe_min_width)) break

    # One trial may hug an edge, but a second in a row would hardly narrow the bracket.
    t <- cubic_minimum(low, high, limits)
    inner <- limits + c(0.1, -0.1) * diff(limits)
    is_near_edge <- t < inner[[1L]] || t > inner[[2L]]
    must_move <- is_near_edge && (was_near_edge || t %in% limits)
    if (must_move) t <- clamp_number(t, inner)
    was_near_edge <- is_near_edge && !must_move

    point <- try_step(t)
    if (!decreases_enough(point, start) || point$loss >= low$loss) {
      ends <- lowest_first(list(low, point))
    } else if (is_flat_enough(point, start)) {
      return(point)
    } else {
      ends <- list(point, if (isTRUE(point$slope * (high$t - low$t) >= 0)) low else high)
    }
  }
  ends[[1L]]
}

# The minimum within `limits` of the cubic through two points, or their middle if it has none.
cubic_minimum <- function(a, b, limits) {
  if (a$t > b$t) {
    return(cubic_minimum(b, a, limits))
  }
  bend <- a$slope + b$slope - 3 * (a$loss - b$loss) / (a$t - b$t)
  discriminant <- bend^2 - a$slope * b$slope
  root <- if (isTRUE(discriminant >= 0)) sqrt(discriminant) else NaN
  t <- b$t - (b$t - a$t) * (b$slope + root - bend) / (b$slope - a$slope + 2 * root)
  if (is.na(t)) mean(limits) else clamp_number(t, limits)
}

clamp_number <- function(x, limits) min(max(x, limits[[1L]]), limits[[2L]])
