#!/usr/bin/env bash
# Sets up what is missing, then runs the workflow. Arguments go to Snakemake.
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"
exec snakemake --logger ensemble-boundaries --cores all "$@"
