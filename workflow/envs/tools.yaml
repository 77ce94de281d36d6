# The programs that the jobs call, for `--sdm conda`. It has no Python, so the scripts
# run in Snakemake's own environment, whose library versions are in their cache keys.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - tectonic
