# The workflow is in workflow/, and docs/workflow.md is its manual.
include: "workflow/Snakefile"


# An included file cannot set the default target.
rule default:
    input:
        rules.all.input,
