# k-nearest neighbors in base R. This file stands alone: source() it and go.
# Throughout, each sample is one COLUMN of a matrix or data frame.

#' Distance between two samples
#'
#' The Euclidean distance is the square root of the sum of squared differences.
#' The Manhattan distance is the sum of absolute differences.
#'
#' @param a,b Numeric vectors of the same length, or one-column tables. If both
#'   have names, their features are matched by name.
#' @return A number.
#' @examples
#' euc_dist(c(0, 0), c(3, 4))
#' manhattan_dist(c(0, 0), c(3, 4))
#' @export
euc_dist <- function(a, b) distance_between(a, b, "euclidean")

#' @rdname euc_dist
#' @export
manhattan_dist <- function(a, b) distance_between(a, b, "manhattan")

#' Find the nearest training samples
#'
#' `get_knn()` answers one query. `get_knn_many()` gives the same answers for
#' many queries, much faster than a loop would.
#'
#' Each sample is a column, so a table with one sample per row, such as `iris`,
#' needs `t(iris[, 1:4])`. If the training samples and the queries both name
#' their features, the features are matched by name; otherwise by position.
#'
#' @param k The number of neighbors, from 1 to `ncol(my_train)`.
#' @param my_train A numeric matrix or data frame with one sample per column.
#' @param new_digit One sample: a vector or a one-column table.
#' @param my_test A numeric matrix or data frame with one query per column.
#' @param metric `"euclidean"` or `"manhattan"`.
#' @return `get_knn()`: `k` column numbers, nearest first; equal distances go
#'   to the lower column. `get_knn_many()`: a list of two matrices, `index` and
#'   `distance`, each with `k` rows and one column per query.
#' @examples
#' points <- cbind(c(0, 0), c(5, 5), c(6, 5))
#' get_knn(2, points, c(4, 4))
#' get_knn_many(2, points, cbind(c(4, 4), c(0, 1)), metric = "manhattan")
#' @export
get_knn <- function(k, my_train, new_digit, metric = "euclidean") {
  c(nearest_to_one(k, my_train, new_digit, metric)$index)
}

#' @rdname get_knn
#' @export
get_knn_many <- function(k, my_train, my_test, metric = "euclidean") {
  train <- as_samples(my_train, "my_train")
  check_k(k, ncol(train))
  nearest_to_many(k, train, as_queries(my_test, "my_test", train), metric)
}

#' Weigh neighbors by their distances
#'
#' @param distances The distances of one query's neighbors, or a matrix of them
#'   with one column per query.
#' @param weights `"uniform"` gives every neighbor the weight 1. `"distance"`
#'   gives it 1 / distance, except that neighbors at distance 0 share all of
#'   the weight equally.
#' @return One weight per distance, in the same shape.
#' @examples
#' get_weights(c(1, 2, 4))
#' get_weights(c(0, 0, 4))
#' @export
get_weights <- function(distances, weights = "distance") {
  check_choice(weights, "weights", c("uniform", "distance"))
  if (!is.numeric(distances) || !all(is.finite(distances) & distances >= 0)) {
    fail("distances must be finite numbers that are 0 or more.")
  }
  if (weights == "uniform") {
    return(0 * distances + 1)
  }
  exact <- as.matrix(distances == 0)
  has_exact <- (colSums(exact) > 0)[col(exact)]
  replace(1 / distances, has_exact, exact[has_exact])
}

#' Let neighbors vote
#'
#' @param kindices The neighbors' column numbers.
#' @param my_labels One label per training sample: numbers, strings or a factor.
#' @param vote_weights How much each neighbor's vote counts; see
#'   [get_weights()].
#' @return The label with the most votes, of the same type as `my_labels`. A tie
#'   goes to the smallest: by value, by character code, or by the order of
#'   levels.
#' @examples
#' get_label(c(2, 3, 1), c(0, 8, 8))
#' get_label(c(1, 2, 3), c(0, 8, 8), get_weights(c(1, 4, 4)))
#' @export
get_label <- function(kindices, my_labels,
                      vote_weights = rep(1, length(kindices))) {
  if (!is.numeric(kindices) || length(kindices) == 0 ||
        !all(kindices %in% seq_along(my_labels))) {
    fail("kindices must be column numbers from 1 to ", length(my_labels), ".")
  }
  check_labels(my_labels[kindices], length(kindices))
  check_vote_weights(vote_weights, length(kindices))
  vote(matrix(kindices), my_labels, matrix(vote_weights))
}

#' Classify by the nearest neighbors
#'
#' `my_knn()` classifies one sample and `my_knn_many()` many.
#'
#' @inherit get_knn details
#' @inheritParams get_knn
#' @inheritParams get_label
#' @inheritParams get_weights
#' @param test_ip One sample: a vector or a one-column table.
#' @return One label per query, of the same type as `my_labels`.
#' @examples
#' points <- cbind(c(0, 0), c(5, 5), c(6, 5))
#' colors <- c("red", "blue", "blue")
#' my_knn(3, points, colors, c(1, 1))
#' my_knn(3, points, colors, c(1, 1), weights = "distance")
#'
#' flowers <- t(iris[, 1:4])
#' test <- c(1, 51, 101)
#' my_knn_many(5, flowers[, -test], iris$Species[-test], flowers[, test])
#' @export
my_knn <- function(k, my_train, my_labels, test_ip,
                   weights = "uniform", metric = "euclidean") {
  check_labels(my_labels, NCOL(my_train))
  found <- nearest_to_one(k, my_train, test_ip, metric)
  vote(found$index, my_labels, get_weights(found$distance, weights))
}

#' @rdname my_knn
#' @export
my_knn_many <- function(k, my_train, my_labels, my_test,
                        weights = "uniform", metric = "euclidean") {
  check_labels(my_labels, NCOL(my_train))
  found <- get_knn_many(k, my_train, my_test, metric)
  vote(found$index, my_labels, get_weights(found$distance, weights))
}

#' Predict a quantity from the nearest neighbors
#'
#' Regression: the prediction is the weighted mean of the neighbors' targets.
#' `my_knn_reg()` answers one query and `my_knn_reg_many()` many.
#'
#' @inherit get_knn details
#' @inheritParams my_knn
#' @param my_targets One number per training sample.
#' @return One number per query.
#' @examples
#' speeds <- rbind(speed = cars$speed)
#' my_knn_reg(5, speeds, cars$dist, c(speed = 21))
#' my_knn_reg_many(5, speeds, cars$dist, rbind(speed = c(10, 15, 20)))
#' @export
my_knn_reg <- function(k, my_train, my_targets, test_ip,
                       weights = "uniform", metric = "euclidean") {
  check_targets(my_targets, NCOL(my_train))
  found <- nearest_to_one(k, my_train, test_ip, metric)
  average(found$index, my_targets, get_weights(found$distance, weights))
}

#' @rdname my_knn_reg
#' @export
my_knn_reg_many <- function(k, my_train, my_targets, my_test,
                            weights = "uniform", metric = "euclidean") {
  check_targets(my_targets, NCOL(my_train))
  found <- get_knn_many(k, my_train, my_test, metric)
  average(found$index, my_targets, get_weights(found$distance, weights))
}

# From neighbors to predictions -----------------------------------------------
# `index` and `weights` have one row per neighbor and one column per query.

vote <- function(index, labels, weights) {
  votes <- unname(labels[c(index)])
  # Radix sorting ignores the locale, so every computer breaks a tie alike.
  classes <- sort(unique(votes), method = "radix")
  choices <- matrix(match(votes, classes), nrow(index))
  totals <- matrix(0, ncol(index), length(classes))
  for (neighbor in seq_len(nrow(index))) {
    cells <- cbind(seq_len(ncol(index)), choices[neighbor, ])
    totals[cells] <- totals[cells] + weights[neighbor, ]
  }
  classes[max.col(totals, ties.method = "first")]
}

average <- function(index, targets, weights) {
  colSums(weights * as.double(targets)[c(index)]) / colSums(weights)
}

# Measuring -------------------------------------------------------------------

distance_between <- function(a, b, metric) {
  a <- as_samples(a, "a")
  check_one_sample(a, "a")
  lengths_of(a - as_query(b, "b", a), metric)
}

# The length of each column. A distance is the length of a difference.
lengths_of <- function(differences, metric) {
  check_choice(metric, "metric", c("euclidean", "manhattan"))
  lengths <- switch(metric,
    euclidean = sqrt(colSums(differences^2)),
    manhattan = colSums(abs(differences))
  )
  if (!all(is.finite(lengths))) {
    fail("The data have NA, NaN, Inf or huge values; replace or rescale them.")
  }
  if (any(differences[, lengths < 1e-140] != 0)) {
    fail("Some samples differ by less than 1e-140; scale the data up.")
  }
  lengths
}

# Searching -------------------------------------------------------------------

# The plain search: measure every training sample, and sort.
nearest_to_one <- function(k, my_train, query, metric) {
  train <- as_samples(my_train, "my_train")
  check_k(k, ncol(train))
  # R recycles the query down every column, so no loop is needed.
  distances <- lengths_of(train - as_query(query, "The query", train), metric)
  best <- order(distances)[seq_len(k)] # order() leaves ties in column order
  list(index = matrix(best), distance = matrix(distances[best]))
}

# The fast search, which finds the same neighbors. For cross-validation, `fold`
# numbers the samples, and a sample gets no neighbors from its own fold.
nearest_to_many <- function(k, train, test, metric, fold = NULL) {
  check_choice(metric, "metric", c("euclidean", "manhattan"))
  bounds_for <- switch(metric,
    euclidean = euclidean_bounds(train, ncol(test)),
    manhattan = manhattan_bounds(train)
  )
  # A block of queries is small enough that all its differences fit in memory.
  block_size <- max(1, 2^23 %/% (length(train) + 30 * ncol(train)))
  columns <- seq_len(ncol(test))
  found <- lapply(split(columns, (columns - 1) %/% block_size), function(js) {
    queries <- test[, js, drop = FALSE]
    bounds <- bounds_for(queries)
    if (!is.null(fold)) {
      bounds[outer(fold, fold[js], "==")] <- NA
    }
    search_block(k, train, queries, metric, bounds)
  })
  list(
    index = do.call(cbind, lapply(found, `[[`, "index")),
    distance = do.call(cbind, lapply(found, `[[`, "distance"))
  )
}

# `bounds[i, j]` is at most the distance from sample i to query j (squared, if
# it is Euclidean), or NA if that sample may not be a neighbor.
search_block <- function(k, train, queries, metric, bounds) {
  # Each query's k nearest, among the samples whose bound is within its limit.
  nearest_within <- function(limits) {
    cells <- which(bounds <= rep.int(limits, rep(ncol(train), ncol(queries))))
    sample <- (cells - 1L) %% ncol(train) + 1L
    query <- (cells - 1L) %/% ncol(train) + 1L
    distances <- lengths_of(
      train[, sample, drop = FALSE] - queries[, query, drop = FALSE], metric
    )
    first_k <- outer(seq_len(k) - 1, which(!duplicated(query)), "+")
    best <- order(query, distances)[first_k]
    list(index = matrix(sample[best], k), distance = matrix(distances[best], k))
  }

  # Any k samples give a radius that holds the answer, and those with the
  # smallest bounds give a small one. Samples beyond it need not be measured.
  guess_limits <- vapply(seq_len(ncol(queries)), function(j) {
    allowed <- bounds[, j]
    tries <- min(2 * k, sum(!is.na(allowed)))
    sort.int(allowed, partial = tries)[tries]
  }, numeric(1))
  radii <- nearest_within(guess_limits)$distance[k, ]
  nearest_within(if (metric == "euclidean") radii^2 else radii)
}

# Returns a function from queries to lower bounds on their squared distances.
# Projecting onto a few axes never moves two points apart, so the distance
# between their projections is a lower bound, and one matrix product gives all.
euclidean_bounds <- function(train, n_queries) {
  center <- rowMeans(train)
  centered <- train - center
  lengths <- lengths_of(centered, "euclidean")
  project <- identity
  if (n_queries >= 100 && nrow(train) >= 64) {
    axes <- t(principal_axes(centered, nrow(train) %/% 6))
    project <- function(points) axes %*% points
  }
  # Far more than rounding can add to the product, the axes' errors included.
  margin <- 100 * nrow(train)^2 * .Machine$double.eps
  # |x - q|^2 = x.(-2 q) + |x|^2 + |q|^2: two more columns add the squares.
  x <- project(centered)
  left <- cbind(t(x), colSums(x^2) - margin * lengths^2 - 1e-280, 1)

  function(queries) {
    slack <- margin * lengths_of(queries - center, "euclidean")^2
    q <- project(queries - center)
    left %*% rbind(-2 * q, 1, colSums(q^2) - slack)
  }
}

# No matrix product gives Manhattan distances, so they are their own bounds.
manhattan_bounds <- function(train) {
  function(queries) {
    measure <- function(query) lengths_of(train - query, "manhattan")
    matrix(apply(queries, 2, measure), ncol(train))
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

# Checking input --------------------------------------------------------------

fail <- function(...) stop(..., call. = FALSE)

rows_hint <- "Each sample must be a column; if yours are rows, use t()."

# Returns a bare matrix. Its names are kept aside, where they slow nothing down.
as_samples <- function(x, name) {
  shape <- c(NROW(x), NCOL(x))
  labeled <- list(
    features = feature_names(x), samples = if (shape[2] > 1) colnames(x)
  )
  if (is.data.frame(x) && all(vapply(x, is.numeric, logical(1)))) {
    x <- unlist(x, use.names = FALSE) # much faster than as.matrix()
  }
  if (!is.numeric(x) || length(x) == 0 || length(x) != prod(shape)) {
    fail(
      name, " must be a numeric matrix or data frame, and not empty. ",
      "Leave out labels and other text, as in t(iris[, 1:4]). ", rows_hint
    )
  }
  attributes(x) <- c(list(dim = shape), labeled)
  x
}

# NULL unless every feature has a name. A data frame's automatic row numbers
# are not names.
feature_names <- function(x) {
  if (is.data.frame(x) && .row_names_info(x) < 0) {
    return(NULL)
  }
  names <- if (is.null(dim(x))) names(x) else rownames(x)
  if (all(nzchar(names))) names
}

# Returns doubles, since integer arithmetic can overflow to NA.
as_queries <- function(x, name, train) {
  x <- as_samples(x, name)
  if (nrow(x) != nrow(train)) {
    fail(
      name, " has ", nrow(x), " features where ", nrow(train), " are needed. ",
      rows_hint
    )
  }
  matrix(as.double(x), nrow(x))[feature_order(x, name, train), , drop = FALSE]
}

# The row of `x` that holds each of the training samples' features.
feature_order <- function(x, name, train) {
  given <- attr(x, "features")
  needed <- attr(train, "features")
  if (is.null(given) || identical(given, needed)) {
    return(seq_len(nrow(x)))
  }
  if (!setequal(given, needed) && setequal(given, attr(train, "samples"))) {
    fail(name, " has features named like the training columns. ", rows_hint)
  }
  if (is.null(needed)) {
    return(seq_len(nrow(x)))
  }
  if (!setequal(given, needed) || anyDuplicated(needed)) {
    fail(
      name, " has the features ", toString(given, 60), " where ",
      toString(needed, 60), " are needed. Give both the same distinct names, ",
      "or remove the names to match by position. ", rows_hint
    )
  }
  match(needed, given)
}

as_query <- function(x, name, train) {
  x <- as_queries(x, name, train)
  check_one_sample(x, name)
  c(x)
}

check_one_sample <- function(x, name) {
  if (ncol(x) != 1) {
    fail(
      name, " must be one sample; for more, use the _many() functions. ",
      rows_hint
    )
  }
}

check_k <- function(k, n_samples) {
  if (!is.numeric(k) || length(k) != 1 || !k %in% seq_len(n_samples)) {
    fail(
      "k must be a whole number from 1 to ", n_samples,
      ", the number of training samples. ", rows_hint
    )
  }
}

check_choice <- function(value, name, choices) {
  if (!is.character(value) || length(value) != 1 || !value %in% choices) {
    fail(name, " must be ", paste0('"', choices, '"', collapse = " or "), ".")
  }
}

check_labels <- function(labels, n_samples, name = "my_labels") {
  if (!is.atomic(labels)) {
    fail(name, " must be a vector, such as iris$Species, and not a table.")
  }
  if (length(labels) != n_samples) {
    fail(
      name, " has ", length(labels), " values for ", n_samples,
      " training samples. ", rows_hint
    )
  }
  if (anyNA(labels)) {
    fail(name, " has an NA; fill it in or drop that sample.")
  }
}

check_targets <- function(targets, n_samples) {
  check_labels(targets, n_samples, "my_targets")
  if (!is.numeric(targets) || !all(is.finite(targets))) {
    fail("my_targets must be finite numbers; to predict classes, use my_knn().")
  }
}

check_vote_weights <- function(weights, k) {
  if (!is.numeric(weights) || length(weights) != k ||
        !all(is.finite(weights) & weights >= 0) || sum(weights) == 0) {
    fail("vote_weights must be ", k, " numbers, none negative and not all 0.")
  }
}
