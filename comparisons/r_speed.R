# Time the R port beside the R document's approach, class::knn and FNN.
# Needs the R packages plyr, magrittr, class and FNN, and a data cache that
# holds usps and r-digits:  Rscript comparisons/r_speed.R CACHE_FOLDER

library(magrittr)
for (file in list.files("r_port/R", full.names = TRUE)) source(file)
files <- c("usps/zip.train.RData", "usps/zip.test.RData", "r-digits/digits.rda")
for (file in file.path(commandArgs(trailingOnly = TRUE), files)) load(file)

# Prints the best of two times for each function, and its lead on the first.
race <- function(title, ...) {
  runs <- lapply(list(...), function(run) {
    seconds <- numeric(2)
    for (i in 1:2) seconds[i] <- system.time(answer <- run())[["elapsed"]]
    list(seconds = min(seconds), answer = as.numeric(as.character(answer)))
  })
  answers <- sapply(runs, `[[`, "answer")
  # The other packages break ties in other ways, class::knn at random.
  stopifnot(mean(abs(answers - answers[, 1]) < 1e-9) > 0.98)
  seconds <- sapply(runs, `[[`, "seconds")
  cat("\n", title, "\n", sep = "")
  print(cbind(seconds, lead = round(seconds[1] / seconds, 2)))
}

train <- get_digits(c(0, 8), 1000)
labels <- rep(c(0, 8), each = 1000)
test <- digits[, 4900:4999]
piped_distance <- function(a, b) (a - b)^2 %>% sum() %>% sqrt()
column_by_column <- function(query) {
  nearest_five <- order(plyr::laply(train, piped_distance, query))[1:5]
  names(which.max(table(labels[nearest_five])))
}
race(
  "2,000 training images, 100 queries",
  laply = function() plyr::laply(test, column_by_column),
  my_knn = function() sapply(test, function(x) my_knn(5, train, labels, x)),
  my_knn_many = function() my_knn_many(5, train, labels, test)
)

# `train` and `test` have a sample in each row, as the other packages want.
classify <- function(title, train, labels, test) {
  race(
    title,
    `class::knn` = function() class::knn(train, test, labels, k = 5),
    `FNN::knn` = function() FNN::knn(train, test, labels, k = 5),
    my_knn_many = function() my_knn_many(5, t(train), labels, t(test))
  )
}
classify("All of usps", zip.train[, -1], zip.train[, 1], zip.test[, -1])

set.seed(1)
plane <- matrix(rnorm(400), ncol = 2)
grid <- as.matrix(unname(expand.grid(-50:49 / 20, -50:49 / 20)))
sides <- as.integer(plane[, 1] > plane[, 2]^2)
classify("Decision regions: 200 points, 10,000 queries", plane, sides, grid)

table <- matrix(rnorm(6000 * 10), ncol = 10)
known <- table[1:5000, ]
new <- table[5001:6000, ]
sums <- rowSums(known)
race(
  "Regression: 5,000 samples of 10 features, 1,000 queries",
  `FNN::knn.reg` = function() FNN::knn.reg(known, new, sums, k = 5)$pred,
  my_knn_reg_many = function() my_knn_reg_many(5, t(known), sums, t(new))
)

images <- zip.train[1:500, -1]
truth <- zip.train[1:500, 1]
race(
  "Leave-one-out error, to one decimal, for k = 1 to 10 on 500 images",
  `FNN::knn.cv` = function() {
    error <- function(k) mean(FNN::knn.cv(images, truth, k) != truth)
    round(sapply(1:10, error), 1)
  },
  choose_k = function() round(choose_k(t(images), truth, 10, "loo")$error, 1)
)
