# The report of compare.R, in Markdown. Figures are medians over the rounds.

compiling_target <- 0.5

read_targets <- function(folder) {
  targets <- read.delim(file.path(folder, "targets.tsv"), row.names = "workload")
  targets$sides <- strsplit(targets$sides, ",", fixed = TRUE)
  targets
}

# Each side's time, and its ratio to PyTorch's.
time_cells <- function(rows, sides = names(side_titles)) {
  cells <- vapply(sides, function(side) {
    ratio <- if (side == "pytorch") NA else ratio_of(rows, side)
    paste0(format_time(figure_of(rows, side)), format_number(" (%.2fx)", ratio))
  }, "")
  stats::setNames(cells, side_titles[sides])
}

target_cells <- function(rows, side, target) {
  ratio <- ratio_of(rows, side)
  stats::setNames(
    c(format_ratio(ratio), format_rounds(rows, side), format_target(ratio, target)),
    c(side_titles[[side]], "Rounds", "Target")
  )
}

training_target_cells <- function(rows, target) {
  to_jax <- ratio_of(rows, "compiled", peer = "jax")
  c(
    target_cells(rows, "eager", target$eager), target_cells(rows, "compiled", target$compiled),
    "Compiled to JAX" = format_ratio(to_jax), "Target" = format_target(to_jax, target$jax)
  )
}

memory_cells <- function(rows, target) {
  ratio <- function(side) ratio_of(rows, side, "peak_bytes")
  ratio_cell <- function(side) stats::setNames(format_ratio(ratio(side)), side_titles[[side]])
  c(
    "PyTorch" = format_number("%.0f MB", figure_of(rows, "pytorch", "peak_bytes") / 1e6),
    ratio_cell("eager"), "Target" = format_target(ratio("eager"), target$memory),
    ratio_cell("compiled"), "Target" = format_target(ratio("compiled"), target$memory),
    ratio_cell("inductor"), ratio_cell("jax")
  )
}

operation_cells <- function(rows, target) {
  memory <- ratio_of(rows, "eager", "peak_bytes")
  c(
    time_cells(rows, c("eager", "pytorch")),
    "Rounds" = format_rounds(rows, "eager"),
    "Target" = format_target(ratio_of(rows, "eager"), target$eager),
    "Memory" = format_ratio(memory), "Target" = format_target(memory, target$memory)
  )
}

compiling_sentence <- function(rows) {
  seconds <- figure_of(rows, "compiled")
  sprintf(
    "Compiling `mlp_small` takes %s, its first five calls included (under %g s %s).",
    format_time(seconds), compiling_target, verdict(seconds < compiling_target)
  )
}

# The lines of each section for which there are results, by the name of its place in the docs.
report_sections <- function(results, targets) {
  workloads <- by_workload(results)
  compiling <- workloads$compiling
  workloads$compiling <- NULL
  table_of <- function(group, cells_of) {
    chosen <- workloads[targets[names(workloads), "group"] == group]
    if (length(chosen) > 0L) {
      workload_table(chosen, function(rows) cells_of(rows, targets[rows$workload[[1L]], ]))
    }
  }
  Filter(length, list(
    times = table_of("training", function(rows, target) time_cells(rows)),
    targets = table_of("training", training_target_cells),
    memory = table_of("training", memory_cells),
    compiling = if (!is.null(compiling)) compiling_sentence(compiling),
    operations = table_of("operations", operation_cells)
  ))
}
