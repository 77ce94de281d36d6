"""Figures on Windeatt's method. Each `plot_*` function reads stored results only."""
