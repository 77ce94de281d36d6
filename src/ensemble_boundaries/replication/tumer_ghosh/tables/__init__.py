"""Stage 2: the result tables, built from the studies' measurements."""
