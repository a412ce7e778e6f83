# Usage: publish.R ROOT cpu|simulated-cuda RESULTS_FILE
# Writes a run's figures into the docs, each part between "<!-- bench: NAME -->" and the next
# "<!-- bench: end -->". A group of workloads is written only if the run has all of it.

arguments <- commandArgs(trailingOnly = TRUE)
results <- read.delim(arguments[[3L]])
setwd(arguments[[1L]])
folder <- "tools/benchmark"
for (file in c("table.R", "report.R", "chart.R", "gpu/report.R")) source(file.path(folder, file))

chart_file <- "man/figures/benchmark.svg"
headlines <- c(
  mlp_small = "A step of a small network",
  loop = "An epoch of 200 such steps",
  luz = "That epoch under luz",
  transformer = "A step of a transformer",
  log_density = "A log density and its gradient"
)

replace_part <- function(file, name, part) {
  lines <- readLines(file)
  first <- match(sprintf("<!-- bench: %s -->", name), lines)
  last <- which(lines == "<!-- bench: end -->" & seq_along(lines) > first)[1L]
  if (is.na(last)) stop(file, " has no marks for '", name, "'.", call. = FALSE)
  writeLines(c(lines[1:first], "", part, "", lines[last:length(lines)]), file)
  message("Wrote '", name, "' in ", file)
}

# `sides` has the sides that each workload needs, by its name.
is_whole <- function(what, sides) {
  needed <- paste(rep(names(sides), lengths(sides)), unlist(sides), sep = ", ")
  rounds <- table(factor(paste(results$workload, results$side, sep = ", "), needed))
  absent <- needed[rounds < max(results$round)]
  if (length(absent) > 0L) message("Left ", what, " as it was: the run lacks ", absent[[1L]], ".")
  length(absent) == 0L
}

publish_headlines <- function(workloads) {
  dir.create(dirname(chart_file), showWarnings = FALSE)
  writeLines(ratio_chart(Filter(function(rows) "compiled" %in% rows$side, workloads)), chart_file)
  image <- "![Each workload's time as a ratio to PyTorch's](%s)"
  replace_part("docs/performance.md", "chart", sprintf(image, file.path("..", chart_file)))
  cells_of <- function(rows) time_cells(rows, c("eager", "compiled", "pytorch", "jax"))
  table <- workload_table(workloads[names(headlines)], cells_of, headlines)
  replace_part("README.md", "headlines", c(table, "", sprintf(image, chart_file)))
}

publish_group <- function(group, targets) {
  targets <- targets[targets$group == group, ]
  if (!is_whole(group, stats::setNames(targets$sides, rownames(targets)))) {
    return(FALSE)
  }
  rows <- results[results$workload %in% rownames(targets), ]
  sections <- report_sections(rows, targets)
  for (name in names(sections)) replace_part("docs/performance.md", name, sections[[name]])
  if (group == "training") publish_headlines(by_workload(rows))
  TRUE
}

publish_stand_in <- function() {
  # The file ends with the list of workloads, and the rest of it would need the package.
  workloads <- eval(utils::tail(parse(file.path(folder, "gpu", "workloads.R")), 1L))
  sides <- lapply(workloads, function(workload) c("eager", "compiled", "pytorch"))
  if (!is_whole("the stand-in's figures", sides)) {
    return(FALSE)
  }
  replace_part("docs/performance.md", "stand-in", gpu_report(results, is_simulated = TRUE))
  TRUE
}

is_written <- if (arguments[[2L]] == "cpu") {
  vapply(c("training", "operations"), publish_group, NA, read_targets(folder))
} else {
  publish_stand_in()
}
quit(status = as.integer(!any(is_written)))
