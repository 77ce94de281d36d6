"""The replication of both papers: studies, tables, claims, figures and report."""
