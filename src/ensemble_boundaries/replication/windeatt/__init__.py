"""Replication of Windeatt's experiments, and the contrasts that test his claims."""
