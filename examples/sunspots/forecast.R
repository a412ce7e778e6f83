# Usage, in the repository's root: tools/Rscript examples/sunspots/forecast.R OUTPUT_FOLDER
# Scores the model that train.R saved there, on years that had no part in making or choosing it.

library(torch)
library(luz)
source("examples/sunspots/data.R")

output <- commandArgs(trailingOnly = TRUE)[1]
if (!file.exists(file.path(output, "model.rds"))) {
  stop("Name the folder that train.R wrote model.rds to.", call. = FALSE)
}
fitted <- luz_load(file.path(output, "model.rds"))

cases <- held_out_cases()
forecasts <- cbind(
  "LSTM" = as.numeric(predict(fitted, cases$history)),
  "Last value" = cases$history[, history_months]
)
rmse <- sqrt(colMeans((forecasts - c(cases$outcome))^2))

picture <- file.path(output, "forecast.png")
colours <- c("grey60", "#D55E00", "#0072B2")
png(picture, width = 1500, height = 750, res = 130)
matplot(
  cases$year, cbind(cases$outcome, forecasts[, c("Last value", "LSTM")]),
  type = "l", lty = c(1, 3, 1), lwd = c(1.5, 1, 2), col = colours, las = 1, bty = "l",
  ylim = c(0, 1.15 * max(cases$outcome)), xlab = "Year", ylab = "Monthly sunspot number",
  main = "Sunspots forecast a year ahead, on held-out years"
)
legend(
  "top", c("Observed", sprintf("%s (RMSE %.1f)", rev(names(rmse)), rev(rmse))),
  lty = c(1, 3, 1), lwd = 2, col = colours, horiz = TRUE, bty = "n"
)
invisible(dev.off())

cat(sprintf(
  "\nHeld-out error (RMSE) of %d forecasts a year ahead, %d to %d:\n",
  length(cases$year), floor(min(cases$year)), floor(max(cases$year))
))
cat(sprintf("  %-12s %5.1f\n", names(rmse), rmse), sep = "")
cat("The forecast is drawn in ", picture, "\n", sep = "")

if (!isTRUE(rmse[["LSTM"]] < rmse[["Last value"]])) {
  stop("The model does not beat the last-value baseline.", call. = FALSE)
}
