test_that("digits come from their blocks, with zero last", {
  digits <- matrix(1:11000, nrow = 1)
  expect_identical(c(get_digits(c(0, 8), 2)), c(9901L, 9902L, 7701L, 7702L))
  expect_error(get_digits(6, 1), "copies of the fives")
  expect_error(get_digits(1, 1101), "1 to 1100")
  expect_error(get_digits(1, 1, NULL), "Load the table")
})

test_that("pixels fill the image column by column", {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot_digit(data.frame(1:4)), cbind(1:2, 3:4))
  expect_error(plot_digit(1:5), "square")
})
