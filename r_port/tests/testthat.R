library(testthat)
library(knnscratch)

test_check("knnscratch")
