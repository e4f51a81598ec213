# Choosing k by cross-validation. This file needs knn.R.

#' Choose k by cross-validation
#'
#' The training samples are split into folds, and each sample is predicted from
#' the samples of the other folds. One search serves every k. `choose_k()` is
#' for classes and `choose_k_reg()` for quantities.
#'
#' Copies of a sample are kept in one fold, or each would find the other at
#' distance 0 and the error would look too small. Samples that are equal by
#' chance, as with two yes/no features or any single feature, do not count as
#' copies.
#'
#' @inheritParams my_knn
#' @inheritParams my_knn_reg
#' @param max_k The largest k to try. It is lowered if the folds leave fewer
#'   samples than that.
#' @param folds The number of folds, `"loo"` to leave out one sample at a time,
#'   or a vector with each sample's fold. Numbered folds are drawn at random,
#'   with the classes in proportion; call [set.seed()] to repeat them.
#' @return A list. `error[k]` is the share of wrong labels with `k` neighbors,
#'   or for quantities the root mean squared error. `k` has the lowest error;
#'   among equals it is the smallest.
#' @examples
#' set.seed(1)
#' result <- choose_k(t(iris[, 1:4]), iris$Species)
#' result$k
#' plot(result$error, type = "b", xlab = "k", ylab = "error")
#'
#' choose_k_reg(rbind(cars$speed), cars$dist, max_k = 10, folds = "loo")
#' @export
choose_k <- function(my_train, my_labels, max_k = 25, folds = 5,
                     weights = "uniform", metric = "euclidean") {
  check_labels(my_labels, NCOL(my_train))
  wrong_share <- function(index, weights) {
    mean(vote(index, my_labels, weights) != my_labels)
  }
  cross_validate(
    my_train, my_labels, my_labels, max_k, folds, weights, metric, wrong_share
  )
}

#' @rdname choose_k
#' @export
choose_k_reg <- function(my_train, my_targets, max_k = 25, folds = 5,
                         weights = "uniform", metric = "euclidean") {
  check_targets(my_targets, NCOL(my_train))
  rmse <- function(index, weights) {
    sqrt(mean((average(index, my_targets, weights) - my_targets)^2))
  }
  # Every fold gets its share of each tenth of the targets' range.
  tenths <- ceiling(10 * rank(my_targets) / length(my_targets))
  cross_validate(
    my_train, my_targets, tenths, max_k, folds, weights, metric, rmse
  )
}

cross_validate <- function(my_train, labels, strata, max_k, folds,
                           weights, metric, error_of) {
  if (!is.numeric(max_k) || !isTRUE(max_k >= 1 & max_k == round(max_k))) {
    fail("max_k must be a whole number, 1 or more.")
  }
  train <- as_samples(my_train, "my_train")
  fold <- get_folds(folds, train, labels, strata)
  if (all(fold == fold[1])) {
    fail("All the samples are in one fold, or are copies of one sample.")
  }
  max_k <- min(max_k, ncol(train) - max(tabulate(fold)))
  queries <- as_queries(train, "my_train", train)
  found <- nearest_to_many(max_k, train, queries, metric, fold)
  all_weights <- get_weights(found$distance, weights)

  error <- vapply(seq_len(max_k), function(k) {
    first_k <- function(table) table[seq_len(k), , drop = FALSE]
    error_of(first_k(found$index), first_k(all_weights))
  }, numeric(1))
  list(k = which.min(error), error = error)
}

# Each sample's fold, as a positive whole number.
get_folds <- function(folds, train, labels, strata) {
  n_samples <- ncol(train)
  if (n_samples > 1 && length(folds) == n_samples && !anyNA(folds)) {
    return(match(folds, folds))
  }
  if (identical(folds, "loo")) {
    return(copy_groups(train, labels))
  }
  if (!isTRUE(folds %in% seq_len(n_samples)[-1]) || !is.numeric(folds)) {
    fail(
      "folds must be a whole number from 2 to ", n_samples,
      ', "loo", or one fold number for each sample.'
    )
  }
  # Shuffle the originals, sort them by class, and deal them out like cards.
  group <- copy_groups(train, labels)
  originals <- unique(group)
  originals <- originals[sample.int(length(originals))]
  originals <- originals[order(strata[originals], method = "radix")]
  rep_len(seq_len(folds), length(originals))[match(group, originals)]
}

# For each sample, the first sample that it is a copy of, or else itself.
copy_groups <- function(train, labels) {
  n_samples <- ncol(train)
  # The chance that two samples, drawn at random, have the same number.
  chance_equal <- function(numbers) sum((tabulate(numbers) / n_samples)^2)
  first <- rep(1L, n_samples) # the first sample equal in the features so far
  by_chance <- 1
  for (feature in asplit(train, 1)) {
    value <- match(feature, feature)
    pair <- first * as.double(n_samples) + value
    refined <- match(pair, pair)
    # Skip a category that follows from others, as "male" does from "female".
    if (any(refined != first) || length(unique(value)) > 10) {
      by_chance <- by_chance * chance_equal(value)
    }
    first <- refined
  }
  # Copies have their original's label, and are far more common than chance
  # would make them.
  n_repeats <- sum(first != seq_len(n_samples))
  same_labels <- sum(labels != labels[first]) <= max(4, n_repeats / 8)
  too_common <- chance_equal(first) - 1 / n_samples > 2 * by_chance
  if (same_labels && too_common) first else seq_len(n_samples)
}
