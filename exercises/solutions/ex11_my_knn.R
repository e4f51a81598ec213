# A solution to exercises 11 and 12: k-nearest neighbors in R.

get_knn <- function(k, my_train, new_digit) {
  # R recycles new_digit down every column.
  squared <- colSums((as.matrix(my_train) - new_digit)^2)
  order(squared)[seq_len(k)]
}

my_knn <- function(k, my_train, my_labels, test_ip) {
  votes <- my_labels[get_knn(k, my_train, test_ip)]
  candidates <- unique(votes)
  candidates[which.max(tabulate(match(votes, candidates)))]
}
