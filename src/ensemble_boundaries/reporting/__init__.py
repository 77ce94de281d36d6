"""LaTeX, plotting and README helpers shared by both papers and the users' tools."""
