on_a_line <- function(...) matrix(c(...), nrow = 1)

test_that("distances are Euclidean, also where integers would overflow", {
  expect_identical(euc_dist(c(0, 0), data.frame(c(3, 4))), 5)
  expect_identical(euc_dist(2000000000L, -2000000000L), 4e9)
  far <- get_knn_many(1, on_a_line(2000000000L), on_a_line(-2000000000L))
  expect_identical(far$distance, matrix(4e9))
})

test_that("neighbors come by distance, then by column", {
  expect_identical(get_knn(3, on_a_line(1, 1, 1, 0), 0), c(4L, 1L, 2L))
  expect_identical(get_knn(1, on_a_line(-9, 1), 0), 2L)
  expect_identical(get_knn(1, 1.7e9 + on_a_line(3, 1), 1.7e9), 2L)
})

test_that("the vote uses the labels passed in and keeps their type", {
  train <- on_a_line(1, 2)
  expect_identical(my_knn(1, train, c(7L, 3L), 0), 7L)
  expect_identical(my_knn(2, train, c(10, 9), 0), 9)
  expect_identical(my_knn(2, train, c("a", "B"), 0), "B")
  sizes <- factor(c("large", "small"), levels = c("small", "large"))
  expect_identical(my_knn_many(1, train, sizes, train), sizes)
  expect_identical(my_knn(2, train, sizes, 0), sizes[2])
})

test_that("many queries get the answers that single ones do", {
  set.seed(1)
  makers <- list(
    ties = function(n) sample(0:1, n, replace = TRUE),
    offset = function(n) 1.7e9 + sample(0:3, n, replace = TRUE),
    outlier = function(n) c(1e30, rnorm(n - 1)),
    equal = function(n) rep(0.1, n)
  )
  for (make in makers) {
    for (n_features in c(1, 70)) {
      points <- matrix(make(n_features * 200), nrow = n_features)
      train <- points[, 1:120, drop = FALSE]
      for (k in c(1, 4, 120)) {
        singly <- apply(points, 2, get_knn, k = k, my_train = train)
        together <- get_knn_many(k, as.data.frame(train), points)
        expect_identical(c(together$index), c(singly))
      }
    }
  }
})

test_that("bad input gets an error that names the cause", {
  train <- cbind(c(0, 0), c(1, 1))
  for (k in list(0, 3, 1.5, NA, "1", 1:2)) {
    expect_error(get_knn(k, train, c(0, 0)), "from 1 to 2")
  }
  expect_error(get_knn(1, train, 0), "1 features where 2")
  expect_error(get_knn(1, train, train), "one sample")
  expect_error(get_knn(1, data.frame(a = factor(1:2)), c(0, 0)), "numeric")
  for (search in c(get_knn, get_knn_many)) {
    expect_error(search(1, train, c(NA, 0)), "NA")
    expect_error(search(1, train * 1e200, c(0, 0)), "huge")
    expect_error(search(1, train * 1e-200, c(0, 0)), "scale the data up")
  }
  expect_error(my_knn(1, train, 1:3, c(0, 0)), "2 labels")
  expect_error(my_knn(1, train, c(1, NA), c(0, 0)), "has an NA")
  expect_error(get_label(3, 1:2), "from 1 to 2")
})
