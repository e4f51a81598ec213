"""From a spreadsheet to features and labels, with a file for each step.

cells      the file as a grid of text
layout     where the table is in the grid, and whether it has a header
roles      which column is the label
screening  which columns are no features: identifiers, free text and copies of the label
values     the cells as numbers, words and gaps
encoder    those as one matrix of numbers, in a way that is learned from the training rows

`reading` runs the steps up to `values`, and `matching` finds the same columns in another table.
All of them import pandas, which is slow, so the kit imports them only when it meets a table.
"""
