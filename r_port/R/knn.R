# k-nearest neighbors in base R. This file stands alone: source() it and go.
# Throughout, each sample is one COLUMN of a matrix or data frame.

#' Euclidean distance between two samples
#'
#' @param a,b Numeric vectors of the same length, or one-column tables.
#' @return A number.
#' @examples
#' euc_dist(c(0, 0), c(3, 4))
#' @export
euc_dist <- function(a, b) {
  a <- as_sample(a, "a")
  distances_to(as_samples(a, "a"), as_sample(b, "b", length(a)))
}

#' Find the nearest training samples
#'
#' `get_knn()` answers one query. `get_knn_many()` gives the same answers for
#' many queries, much faster than a loop would.
#'
#' @param k The number of neighbors, from 1 to `ncol(my_train)`.
#' @param my_train A numeric matrix or data frame with one sample per column.
#' @param new_digit One sample: a vector or a one-column table.
#' @param my_test A numeric matrix or data frame with one query per column.
#' @return `get_knn()`: `k` column numbers, nearest first; equal distances go
#'   to the lower column. `get_knn_many()`: a list of two matrices, `index` and
#'   `distance`, each with `k` rows and one column per query.
#' @examples
#' points <- cbind(c(0, 0), c(5, 5), c(6, 5))
#' get_knn(2, points, c(4, 4))
#' get_knn_many(2, points, cbind(c(4, 4), c(0, 1)))
#' @export
get_knn <- function(k, my_train, new_digit) {
  train <- as_samples(my_train, "my_train")
  check_k(k, ncol(train))
  nearest(k, train, as_sample(new_digit, "The query", nrow(train)))$index
}

#' Let neighbors vote
#'
#' @param kindices The neighbors' column numbers.
#' @param my_labels One label per training sample: numbers, strings or a factor.
#' @return The most frequent label, of the same type as `my_labels`. A tie goes
#'   to the smallest: by value, by character code, or by the order of levels.
#' @examples
#' get_label(c(2, 3, 1), c(0, 8, 8))
#' @export
get_label <- function(kindices, my_labels) {
  if (!is.numeric(kindices) || length(kindices) == 0 ||
        !all(kindices %in% seq_along(my_labels))) {
    fail("kindices must be column numbers from 1 to ", length(my_labels), ".")
  }
  votes <- unname(my_labels[kindices])
  check_labels(votes, length(kindices))
  # Radix sorting ignores the locale, so every computer breaks a tie alike.
  candidates <- sort(unique(votes), method = "radix")
  candidates[which.max(tabulate(match(votes, candidates)))]
}

#' Classify by the nearest neighbors
#'
#' `my_knn()` classifies one sample and `my_knn_many()` many.
#'
#' @inheritParams get_knn
#' @inheritParams get_label
#' @param test_ip One sample: a vector or a one-column table.
#' @return One label per query, of the same type as `my_labels`.
#' @examples
#' points <- cbind(c(0, 0), c(5, 5), c(6, 5))
#' colors <- c("red", "blue", "blue")
#' my_knn(3, points, colors, c(4, 4))
#' my_knn_many(1, points, colors, cbind(c(4, 4), c(0, 1)))
#' @export
my_knn <- function(k, my_train, my_labels, test_ip) {
  check_labels(my_labels, NCOL(my_train))
  get_label(get_knn(k, my_train, test_ip), my_labels)
}

#' @rdname my_knn
#' @export
my_knn_many <- function(k, my_train, my_labels, my_test) {
  check_labels(my_labels, NCOL(my_train))
  get_labels(get_knn_many(k, my_train, my_test)$index, my_labels)
}

#' @rdname get_knn
#' @export
get_knn_many <- function(k, my_train, my_test) {
  train <- as_samples(my_train, "my_train")
  test <- as_samples(my_test, "my_test", nrow(train))
  check_k(k, ncol(train))

  lower_bounds <- distance_bounds(train, ncol(test))
  found <- lapply(seq_len(ncol(test)), function(j) {
    query <- as.double(test[, j])
    bounds <- lower_bounds(query)
    # Any k samples give a radius that holds the answer. A sample whose bound
    # is beyond that radius need not be measured.
    tries <- min(2 * k, ncol(train))
    guesses <- which(bounds <= sort.int(bounds, partial = tries)[tries])
    radius <- nearest(k, train, query, guesses)$distance[k]
    nearest(k, train, query, which(bounds <= radius^2))
  })
  list(
    index = matrix(vapply(found, `[[`, integer(k), "index"), nrow = k),
    distance = matrix(vapply(found, `[[`, numeric(k), "distance"), nrow = k)
  )
}

# Searching -------------------------------------------------------------------

# The k columns nearest to the query: among all of them, or some, in order.
nearest <- function(k, train, query, among = seq_len(ncol(train))) {
  if (length(among) < ncol(train)) {
    train <- train[, among, drop = FALSE]
  }
  distances <- distances_to(train, query)
  best <- order(distances)[seq_len(k)] # order() leaves ties in column order
  list(index = among[best], distance = distances[best])
}

# R recycles the query down every column, so no loop is needed.
distances_to <- function(train, query) {
  distances <- sqrt(colSums((train - query)^2))
  if (!all(is.finite(distances))) {
    fail("The data have NA, NaN, Inf or huge values; replace or rescale them.")
  }
  if (any(train[, distances < 1e-140] != query)) {
    fail("Some samples differ by less than 1e-140; scale the data up.")
  }
  distances
}

# Returns a function that bounds a query's squared distances from below.
# Shadows are never farther apart than the points that cast them, so distances
# along a few principal axes are lower bounds, and cheap to compute.
distance_bounds <- function(train, n_queries) {
  center <- rowMeans(train)
  centered <- train - center
  lengths <- distances_to(train, center)^2
  project <- identity
  if (n_queries >= 100 && nrow(train) >= 64) {
    axes <- t(principal_axes(centered, nrow(train) %/% 6))
    project <- function(points) axes %*% points
  }
  shadows <- t(project(centered))
  # Far more than rounding can add to the sum below, the axes' errors included.
  margin <- 100 * nrow(train)^2 * .Machine$double.eps
  offsets <- rowSums(shadows^2) - margin * lengths - 1e-280

  function(query) {
    shadow <- project(query - center)
    offset <- sum(shadow^2) - margin * distances_to(matrix(query), center)^2
    offsets + offset - 2 * drop(shadows %*% shadow) # the square, multiplied out
  }
}

# Orthonormal columns that point roughly where the samples spread most.
# Multiplying by the covariance stretches any vector that way. One round is
# enough, since poor axes only cost time.
principal_axes <- function(centered, n_axes) {
  some <- centered[, evenly_spaced(ncol(centered), 400), drop = FALSE]
  some <- some / max(abs(some), 1e-300)
  start <- some[, evenly_spaced(ncol(some), n_axes), drop = FALSE]
  qr.Q(qr(some %*% crossprod(some, start), LAPACK = TRUE))
}

evenly_spaced <- function(last, count) {
  unique(round(seq(1, last, length.out = count)))
}

# One label for each column of neighbors.
get_labels <- function(index, my_labels) {
  do.call(c, lapply(asplit(index, 2), get_label, my_labels))
}

# Checking input --------------------------------------------------------------

fail <- function(...) stop(..., call. = FALSE)

as_samples <- function(x, name, n_features = shape[1]) {
  shape <- c(NROW(x), NCOL(x))
  if (is.data.frame(x) && all(vapply(x, is.numeric, logical(1)))) {
    x <- unlist(x, use.names = FALSE) # much faster than as.matrix()
  }
  if (!is.numeric(x) || length(x) == 0 || length(x) != prod(shape)) {
    fail(name, " must be a numeric matrix or data frame, and not empty.")
  }
  if (shape[1] != n_features) {
    fail(
      name, " has ", shape[1], " features where ", n_features, " are needed. ",
      "Each sample is a column; if yours are rows, use t()."
    )
  }
  attributes(x) <- list(dim = shape)
  x
}

as_sample <- function(x, name, n_features = NROW(x)) {
  x <- as_samples(x, name, n_features)
  if (ncol(x) != 1) {
    fail(name, " must be one sample; for more, use the _many() functions.")
  }
  as.double(x) # integer arithmetic can overflow to NA
}

check_k <- function(k, n_samples) {
  if (!is.numeric(k) || length(k) != 1 || !k %in% seq_len(n_samples)) {
    fail("k must be a whole number from 1 to ", n_samples, ", the columns.")
  }
}

check_labels <- function(my_labels, n_samples) {
  if (!is.atomic(my_labels) || length(my_labels) != n_samples) {
    fail("my_labels must be a vector of ", n_samples, " labels, one a column.")
  }
  if (anyNA(my_labels)) {
    fail("my_labels has an NA; label that sample or drop it.")
  }
}
