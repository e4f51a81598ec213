flowers <- t(iris[, 1:4])

test_that("the errors are those of predicting each fold from the others", {
  fold <- rep_len(c("a", "b", "c"), 150)
  train <- flowers[1:3, ]
  petals <- iris$Petal.Width
  held_out <- function(guess, k, labels, ...) {
    predicted <- labels
    for (out in split(1:150, fold)) {
      predicted[out] <- guess(k, train[, -out], labels[-out], train[, out], ...)
    }
    predicted
  }
  for (weights in c("uniform", "distance")) {
    for (metric in c("euclidean", "manhattan")) {
      classes <- choose_k(train, iris$Species, 8, fold, weights, metric)
      sizes <- choose_k_reg(train, petals, 8, fold, weights, metric)
      for (k in c(1, 4, 8)) {
        votes <- held_out(my_knn_many, k, iris$Species, weights, metric)
        means <- held_out(my_knn_reg_many, k, petals, weights, metric)
        expect_identical(classes$error[k], mean(votes != iris$Species))
        expect_equal(sizes$error[k], sqrt(mean((means - petals)^2)))
      }
    }
  }
})

test_that("the smallest of the best k wins, and max_k fits the folds", {
  result <- choose_k(rbind(c(0, 1, 2, 7, 8, 9)), rep(1:2, each = 3), 25, "loo")
  expect_identical(result, list(k = 1L, error = c(0, 0, 0, 0.5, 1)))
})

test_that("random folds keep the classes in proportion and obey set.seed()", {
  draw <- function(seed) {
    set.seed(seed)
    get_folds(5, flowers + seq_along(flowers), iris$Species, iris$Species)
  }
  expect_true(all(table(draw(1), iris$Species) == 10))
  expect_identical(draw(1), draw(1))
  expect_false(identical(draw(1), draw(2)))
})

test_that("copies do not make coin tosses look predictable", {
  set.seed(1)
  points <- matrix(rnorm(3 * 200), nrow = 3)
  tosses <- sample(0:1, 200, replace = TRUE)
  thrice <- rep(1:200, 3)
  for (folds in list(5, "loo")) {
    expect_gt(choose_k(points[, thrice], tosses[thrice], 1, folds)$error, 0.4)
  }
})

test_that("samples that are equal by chance get their true score", {
  set.seed(1)
  answers <- matrix(sample(0:1, 2 * 200, replace = TRUE), nrow = 2)
  differ <- answers[1, ] != answers[2, ]
  expect_identical(choose_k(answers, differ, 3)$error, c(0, 0, 0))
  one_hot <- rbind(answers, 1 - answers)
  expect_identical(choose_k(one_hot, differ, 3)$error, c(0, 0, 0))
})

test_that("bad settings get an error that names the cause", {
  for (folds in list(1, 151, 2.5, "LOO", NA, 1:3)) {
    expect_error(choose_k(flowers, iris$Species, 5, folds), "from 2 to 150")
  }
  expect_error(choose_k(flowers, iris$Species, 5, rep(1, 150)), "one fold")
  expect_error(choose_k(flowers, iris$Species, 0), "max_k")
  expect_error(choose_k_reg(flowers, iris$Species), "finite numbers")
})
