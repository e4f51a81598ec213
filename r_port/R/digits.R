# Helpers for the `digits` table of the package RnavGraphImageData.
# This file stands alone too.

#' Take some images of chosen digits
#'
#' The table has ten blocks of 1,100 columns, meant to hold the digits 1, 2,
#' ..., 9, 0. Its sixth and seventh blocks repeat the fives, so asking for 6 or
#' 7 is an error.
#'
#' @param select_digs The digits to take, such as `c(0, 8)`.
#' @param size How many images of each, from 1 to 1,100.
#' @param digits The table; by default, the caller's variable `digits`.
#' @return The first `size` columns of each digit's block.
#' @examples
#' blank <- matrix(0, nrow = 256, ncol = 11000)
#' dim(get_digits(c(0, 8), 100, blank))
#' @export
get_digits <- function(select_digs, size,
                       digits = get0("digits", parent.frame())) {
  if (length(select_digs) == 0 || !all(select_digs %in% c(0:5, 8, 9))) {
    stop(
      "Choose among the digits 0 to 5, 8 and 9. ",
      "The columns meant for 6 and 7 are copies of the fives."
    )
  }
  if (length(size) != 1 || !size %in% 1:1100) {
    stop("size must be a whole number from 1 to 1100.")
  }
  if (NCOL(digits) != 11000) {
    stop('Load the table: data(digits, package = "RnavGraphImageData").')
  }
  blocks_before <- match(select_digs, c(1:9, 0)) - 1
  digits[, c(outer(seq_len(size), 1100 * blocks_before, "+")), drop = FALSE]
}

#' Draw a digit, upright
#'
#' @param x The pixels of a square image, column by column, as in the table.
#' @param ... Passed on to [graphics::image()], for example `main`.
#' @return The image as a matrix, top row first, invisibly.
#' @examples
#' seven <- matrix(0, 16, 16)
#' seven[3, 4:12] <- 255
#' seven[3:14, 12] <- 255
#' plot_digit(c(seven), main = "7")
#' @export
plot_digit <- function(x, ...) {
  x <- unlist(x, use.names = FALSE)
  side <- sqrt(length(x))
  if (!is.numeric(x) || side < 2 || side != round(side)) {
    stop("x must be the pixels of one square image, such as 256 numbers.")
  }
  pixels <- matrix(x, nrow = side)
  # image() puts a matrix's rows along the x axis and counts y from the bottom.
  graphics::image(
    t(pixels[side:1, ]),
    col = grDevices::gray(255:0 / 255), asp = 1, axes = FALSE, ...
  )
  invisible(pixels)
}
