"""Config validation, cache keys, result files and comparison of runs."""
