"""Windeatt's recursion, with its exclusion strategies, combiners and output codes."""
