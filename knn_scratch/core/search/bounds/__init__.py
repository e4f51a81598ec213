"""Cheap lower bounds on distances. `base.py` says what each of them must provide.

    measured.py   the distance itself: slow, but valid for every metric
    product.py    a float32 matrix product, for Euclidean distance and its embeddings
    projected.py  the same product on a few principal axes, for images and the like
    packed.py     the same product for several queries at once, for very small whole numbers
    gaps.py       gaps between rounded values, for Manhattan and Chebyshev distance
    dots.py       dot products, for sparse rows and yes/no rows

Two helpers serve the product: `frame.py` moves the points to where float32 is precise, and
`axes.py` finds principal axes. An *embedding*, from `core/embeddings.py`, converts the rows of
another metric into points that have Euclidean distances.

docs/exactness.md shows why rounding cannot make any of them too large.
"""
