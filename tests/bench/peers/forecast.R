# forecast.R DATA SEASON STEPS: the seconds that the mean of Theta, ETS and ARIMA takes over the
# series of a table with the columns id and y, and its mean MASE on the last STEPS values of each.
# With a further word, it only continues the table as one series, and prints that.
suppressMessages(library(forecast))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1])
season <- as.integer(arguments[2])
steps <- as.integer(arguments[3])

blend <- function(past) {
  (thetaf(past, steps, level = 90)$mean + forecast(ets(past), steps, level = 90)$mean +
    forecast(auto.arima(past, approximation = TRUE), steps, level = 90)$mean) / 3
}

scaled_error <- function(y) {
  past <- head(y, -steps)
  mean(abs(blend(ts(past, frequency = season)) - tail(y, steps))) / mean(abs(diff(past, season)))
}

if (length(arguments) > 3) {
  print(blend(ts(table$y, frequency = season)))
  quit()
}

invisible(blend(ts(head(table$y, 12)))) # loads what the first call would
seconds <- system.time(errors <- sapply(split(table$y, table$id), scaled_error))[["elapsed"]]
cat(sprintf("seconds %g\nmase %g\n", seconds, mean(errors)))
