"""Figures that join a model to the plots: the two windows, and the sheet of `knn predict`."""
