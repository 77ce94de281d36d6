"""Stage 5: the report's values and tables on Windeatt's claims."""
