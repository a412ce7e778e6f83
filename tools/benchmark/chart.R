# Draws ratios to PyTorch as bars on a logarithmic axis, in SVG.

# From Okabe and Ito's palette, which readers who are colour-blind can tell apart.
side_colours <- c(eager = "#56B4E9", compiled = "#0072B2", inductor = "#999999", jax = "#E69F00")
bar_height <- 12
group_gap <- 12
chart_edges <- c(left = 150, right = 640, top = 76, width = 690)

svg_text <- function(x, y, text, anchor = "start", size = 13) {
  sprintf(
    '<text x="%.1f" y="%.1f" text-anchor="%s" font-size="%g">%s</text>', x, y, anchor, size, text
  )
}

svg_box <- function(x, y, width, height, colour) {
  sprintf(
    '<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>', x, y, width, height, colour
  )
}

chart_legend <- function() {
  x <- chart_edges[["left"]] + c(0, 70, 200, 340)
  c(svg_box(x, 38, 12, 12, side_colours), svg_text(x + 17, 49, side_titles[names(side_colours)]))
}

# A row for each bar: its workload, side and ratio, and the position of its top.
place_bars <- function(workloads) {
  bars <- expand.grid(
    side = names(side_colours), workload = names(workloads), stringsAsFactors = FALSE
  )
  bars$ratio <- mapply(ratio_of, workloads[bars$workload], bars$side)
  bars <- bars[!is.na(bars$ratio), ]
  gaps <- cumsum(!duplicated(bars$workload)) - 0.5
  bars$y <- chart_edges[["top"]] + bar_height * (seq_len(nrow(bars)) - 1) + group_gap * gaps
  bars
}

ratio_chart <- function(workloads) {
  bars <- place_bars(workloads)
  limits <- range(log(c(bars$ratio, 0.5, 2)))
  x_of <- function(ratio) {
    share <- (log(ratio) - limits[[1L]]) / diff(limits)
    chart_edges[["left"]] + share * (chart_edges[["right"]] - chart_edges[["left"]])
  }
  top <- chart_edges[["top"]]
  bottom <- max(bars$y) + bar_height + group_gap / 2
  width <- chart_edges[["width"]]
  height <- bottom + 30
  ticks <- c(outer(c(1, 2, 5), 10^(-3:2)))
  ticks <- ticks[log(ticks) >= limits[[1L]] & log(ticks) <= limits[[2L]]]
  ends <- x_of(bars$ratio)
  is_faster <- bars$ratio < 1
  middles <- tapply(bars$y, bars$workload, mean) + bar_height / 2
  c(
    sprintf('<svg xmlns="http://www.w3.org/2000/svg" width="%g" height="%g"', width, height),
    sprintf('viewBox="0 0 %g %g" font-family="sans-serif" fill="#222222">', width, height),
    svg_box(0, 0, width, height, "#FFFFFF"),
    svg_text(12, 24, "Time as a ratio to PyTorch. Bars to the left are faster.", size = 15),
    chart_legend(),
    svg_box(x_of(ticks) - 0.5, top, 1, bottom - top, "#EEEEEE"),
    svg_box(12, bars$y[!duplicated(bars$workload)] - group_gap / 2, width - 24, 1, "#DDDDDD"),
    svg_box(
      pmin(ends, x_of(1)), bars$y, abs(ends - x_of(1)), bar_height - 1, side_colours[bars$side]
    ),
    svg_box(x_of(1) - 0.5, top, 1, bottom - top, "#222222"),
    svg_text(x_of(1), top - 6, "PyTorch", "middle"),
    svg_text(x_of(ticks), bottom + 18, sprintf("%gx", ticks), "middle"),
    svg_text(12, middles + 4, names(middles)),
    svg_text(
      ends + ifelse(is_faster, -4, 4), bars$y + bar_height - 2.5, sprintf("%.2f", bars$ratio),
      ifelse(is_faster, "end", "start"), 11
    ),
    "</svg>"
  )
}
