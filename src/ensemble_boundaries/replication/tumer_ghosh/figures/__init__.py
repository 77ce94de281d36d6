"""Stage 4: the figures, drawn from stored results. `plot_NAME` draws figure NAME."""
