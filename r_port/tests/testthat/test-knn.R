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
        for (metric in c("euclidean", "manhattan")) {
          one <- function(query) get_knn(k, train, query, metric)
          together <- get_knn_many(k, as.data.frame(train), points, metric)
          expect_identical(c(together$index), c(apply(points, 2, one)))
        }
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
  expect_error(my_knn(1, train, 1:3, c(0, 0)), "3 values for 2")
  expect_error(my_knn(1, train, c(1, NA), c(0, 0)), "has an NA")
  expect_error(get_label(3, 1:2), "from 1 to 2")
  expect_error(get_label(1:2, 1:2, c(1, -1)), "none negative")
  expect_error(get_weights(c(1, NA)), "finite")
  expect_error(get_knn(1, train, c(0, 0), "cosine"), '"manhattan"')
  expect_error(get_knn_many(1, train, train, "cosine"), '"manhattan"')
  expect_error(my_knn(1, train, 1:2, c(0, 0), "inverse"), '"distance"')
  expect_error(my_knn(1, train, iris[1:2, 5, drop = FALSE], 1:2), "a vector")
  expect_error(my_knn_reg(1, train, factor(1:2), c(0, 0)), "use my_knn")
})

test_that("the metric can change which sample is nearest", {
  expect_identical(manhattan_dist(c(0, 0), c(3, -4)), 7)
  train <- cbind(c(3, 3), c(5, 0))
  expect_identical(get_knn(1, train, c(0, 0)), 1L)
  expect_identical(get_knn(1, train, c(0, 0), "manhattan"), 2L)
  expect_identical(my_knn(1, train, 8:9, c(0, 0), metric = "manhattan"), 9L)
})

test_that("weights let one near neighbor outvote two far ones", {
  train <- on_a_line(1, 4, 4)
  labels <- c("near", "far", "far")
  expect_identical(my_knn(3, train, labels, 0), "far")
  expect_identical(my_knn(3, train, labels, 0, "distance"), "near")
  expect_identical(get_label(1:3, labels, get_weights(c(1, 4, 4))), "near")
  expect_identical(
    get_weights(cbind(c(0, 0, 4), c(1, 2, 4))),
    cbind(c(1, 1, 0), c(1, 0.5, 0.25))
  )
})

test_that("regression takes the mean, and an exact match decides alone", {
  train <- on_a_line(0, 4, 100)
  targets <- c(10L, 50L, 90L)
  expect_identical(my_knn_reg(2, train, targets, 1), 30)
  expect_equal(my_knn_reg(2, train, targets, 1, "distance"), 20)
  expect_equal(
    my_knn_reg_many(2, train, targets, on_a_line(1, 4), "distance"), c(20, 50)
  )
})

test_that("features are matched by name when both sides have names", {
  train <- rbind(width = c(1, 9), height = c(9, 1))
  shapes <- c("tall", "wide")
  tall <- c(height = 9, width = 1)
  expect_identical(my_knn(1, train, shapes, tall), "tall")
  expect_identical(my_knn_many(1, train, shapes, cbind(tall)), "tall")
  expect_identical(
    my_knn(1, as.data.frame(train), shapes, data.frame(tall)), "tall"
  )
  expect_identical(my_knn_reg(1, train, c(5, 7), tall), 5)
  expect_identical(euc_dist(train[, 1], tall), 0)
  expect_identical(euc_dist(table(c("a", "b", "b")), c(b = 2, a = 1)), 0)
  expect_identical(my_knn(1, train, shapes, unname(tall)), "wide")
  expect_identical(my_knn(1, unname(train), shapes, tall), "wide")
  expect_error(
    my_knn(1, train, shapes, c(Height = 9, width = 1)),
    "Height, width where width, height are needed"
  )
  expect_error(euc_dist(c(a = 1, a = 2, b = 3), c(b = 3, a = 2, a = 1)), "dist")
})

test_that("samples in rows get an error that mentions t()", {
  rows <- iris[, 1:4]
  mistakes <- expression(
    my_knn(3, rows, iris$Species, rows[1, ]),
    my_knn(3, iris, iris$Species, iris[1, ]),
    my_knn(3, t(iris), iris$Species, c(5, 3, 1, 0)),
    my_knn(3, t(rows), iris$Species, rows[1, ]),
    my_knn_many(3, rows[1:100, ], iris$Species[1:100], rows[101:150, ]),
    my_knn_reg(3, rows[, 1:3], rows[, 4], c(5, 3, 1)),
    get_knn(3, rows, c(5, 3, 1, 0)),
    get_knn(5, rows, c(5, 3, 1, 0)),
    get_knn_many(3, rows[1:75, ], rows[76:150, ]),
    my_knn(1, head(rows, 4), 1:4, unlist(rows[5, ])),
    choose_k(rows, iris$Species)
  )
  for (mistake in mistakes) {
    expect_error(eval(mistake), "use t()", fixed = TRUE)
  }
})
