# Snakemake's workflow catalogue reads this file, and config/README.md.
usage:
  mandatory-flags:
    desc: >-
      No flag is needed, but every script runs in Snakemake's own environment, so first create and
      activate the one in environment.yml. Add `--config training=published` to build the report
      from the published rows, with no training.
  software-stack-deployment:
    # This supplies LaTeX alone.
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
