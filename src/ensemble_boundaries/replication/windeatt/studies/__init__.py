"""Stage 1: the trials of each study of Windeatt's method."""
