"""k-NN itself, on numpy and threadpoolctl alone: metrics, search, voting and the classes."""
