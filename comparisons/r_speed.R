# Time the R port beside the R document's approach and class::knn.
# Needs the R packages plyr, magrittr and class, and a data cache that holds
# usps and r-digits:  Rscript comparisons/r_speed.R CACHE_FOLDER

library(magrittr)
source("r_port/R/knn.R")
source("r_port/R/digits.R")
files <- c("usps/zip.train.RData", "usps/zip.test.RData", "r-digits/digits.rda")
for (file in file.path(commandArgs(trailingOnly = TRUE), files)) load(file)

# Prints the best of three times for each function, and its lead on the first.
race <- function(...) {
  entrants <- list(...)
  answers <- sapply(entrants, function(run) as.character(run()))
  stopifnot(mean(answers == answers[, 1]) > 0.99) # class::knn flips coins
  seconds <- sapply(entrants, function(run) {
    min(replicate(3, system.time(run())[["elapsed"]]))
  })
  print(cbind(seconds, lead = round(seconds[1] / seconds, 1)))
}

train <- get_digits(c(0, 8), 1000)
labels <- rep(c(0, 8), each = 1000)
test <- digits[, 4900:4999]
piped_distance <- function(a, b) (a - b)^2 %>% sum() %>% sqrt()
column_by_column <- function(query) {
  nearest_five <- order(plyr::laply(train, piped_distance, query))[1:5]
  names(which.max(table(labels[nearest_five])))
}

cat("2,000 training images, 100 queries\n")
race(
  laply = function() plyr::laply(test, column_by_column),
  my_knn = function() sapply(test, function(x) my_knn(5, train, labels, x)),
  my_knn_many = function() my_knn_many(5, train, labels, test)
)

cat("\nAll of usps\n")
race(
  `class::knn` = function() {
    class::knn(zip.train[, -1], zip.test[, -1], zip.train[, 1], k = 5)
  },
  my_knn_many = function() {
    my_knn_many(5, t(zip.train[, -1]), zip.train[, 1], t(zip.test[, -1]))
  }
)
