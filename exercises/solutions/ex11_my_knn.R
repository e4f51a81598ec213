# Exercises 11 and 12: k-nearest neighbors in R.
#
#   k                    how many neighbors, from 1 to ncol(my_train)
#   my_train             a data frame or a matrix, with one sample in each
#                        COLUMN, and two or more rows
#   my_labels            a vector with a label for each column: numbers or words
#   new_digit, test_ip   a numeric vector: one more sample
#
# The numbers may be negative, fractions, or pixels from 0 to 255. Use the
# Euclidean distance, and settle equal distances and tied votes as you like.
# Use base R, and no ready-made k-NN.
#
# Check your work with: knn check ex11_my_knn.R

# Return the numbers of the k columns nearest to new_digit, in any order.
# Example: get_knn(2, cbind(c(9, 0), c(1, 0), c(4, 0)), c(0, 0)) is c(2, 3).
get_knn <- function(k, my_train, new_digit) {
  # BEGIN SOLUTION
  # R recycles new_digit down every column.
  squared <- colSums((as.matrix(my_train) - new_digit)^2)
  order(squared)[seq_len(k)]
  # END SOLUTION
}

# Return the most frequent label among the k columns nearest to test_ip.
# "8" counts as 8.
my_knn <- function(k, my_train, my_labels, test_ip) {
  # BEGIN SOLUTION
  votes <- my_labels[get_knn(k, my_train, test_ip)]
  candidates <- unique(votes)
  candidates[which.max(tabulate(match(votes, candidates)))]
  # END SOLUTION
}

# Hints. Read one at a time, when you are stuck.
# 1. as.matrix() lets you treat a data frame and a matrix alike.
# 2. A matrix minus a vector subtracts the vector from every column, and
#    colSums() adds down each column.
# 3. order() gives the positions of the values, from the smallest up.
# 4. table() counts labels. which.max() gives a position in that table, and
#    names() gives the label there.
