"""One module for each subcommand of `knn`, holding a command of the same name."""
