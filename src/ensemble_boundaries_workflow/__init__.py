"""Helpers that the rules and scripts in `workflow/` import.

They are installed with the library, so that a workflow that imports ours as a Snakemake
`module` finds them too. They are not a public interface.
"""
