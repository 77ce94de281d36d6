"""Stage 5: the report's numbers and tables on Tumer and Ghosh's claims."""
