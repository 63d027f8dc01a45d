# mclust.R choose DATA, or pass DATA SHAPE ITERATIONS START: seconds. The last column holds labels.
if (!suppressWarnings(suppressMessages(require(mclust)))) quit() # the other peers remain
arguments <- commandArgs(trailingOnly = TRUE)
table <- as.matrix(read.csv(arguments[2]))
x <- table[, -ncol(table), drop = FALSE]

# The timing rule of bench.lua.
least_seconds <- function(f) {
  times <- c()
  while (length(times) < 1 || length(times) < 3 && sum(times) < 0.5 || length(times) < 1000 && sum(times) < 0.1) {
    started <- as.numeric(Sys.time())
    f()
    times <- c(times, as.numeric(Sys.time()) - started)
  }
  min(times)
}

# The difference between two runs, so that the set-up is not held against it.
pass <- function(shape, iterations, start) {
  model <- if (ncol(x) == 1) "V" else c(full = "VVV", tied = "EEE", diagonal = "VVI", spherical = "VII")[[shape]]
  shares <- unmap(max.col(sweep(x %*% t(start), 2, rowSums(start^2) / 2)))
  run <- function(count) me(x, model, shares, control = emControl(tol = 0, itmax = count), warn = FALSE)
  done <- abs(attr(run(1 + iterations), "info")[[1]])
  (least_seconds(function() run(1 + iterations)) - least_seconds(function() run(1))) / (done - 1)
}

seconds <- if (arguments[1] == "choose") {
  least_seconds(function() Mclust(x, verbose = FALSE))
} else {
  pass(arguments[3], as.integer(arguments[4]), as.matrix(read.csv(arguments[5])))
}
cat(sprintf("mclust %g\n", seconds))
