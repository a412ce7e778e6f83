# The task: from eleven years of monthly sunspot numbers, forecast the number a year later.
# R's `sunspot.month` is the series of WDC-SILSO, Royal Observatory of Belgium.

history_months <- 132
horizon_months <- 12

# Every forecast that can be made and checked between the start of `from` and the start of `to`.
# Periods that do not overlap thus share no outcome, and a later one starts only after the last
# outcome of an earlier one is known.
sunspot_cases <- function(from, to) {
  counts <- as.numeric(datasets::sunspot.month)
  years <- start(datasets::sunspot.month)[[1]] + (seq_along(counts) - 1) / 12
  origins <- history_months:(length(counts) - horizon_months)
  origins <- origins[years[origins] >= from & years[origins + horizon_months] < to]
  list(
    history = t(sapply(origins, function(origin) counts[origin - history_months:1 + 1])),
    outcome = matrix(counts[origins + horizon_months]),
    year = years[origins + horizon_months]
  )
}

training_cases <- function() sunspot_cases(1749, 1920)
validation_cases <- function() sunspot_cases(1920, 1964)
held_out_cases <- function() sunspot_cases(1964, Inf)
