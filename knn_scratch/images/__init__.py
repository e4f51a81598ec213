"""Preparing images of handwriting, and distances that forgive small changes to them."""
