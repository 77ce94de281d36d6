# The default scheduler starts an external solver for every decision.
scheduler: greedy
quiet: [host]

# Each rule's `stamp` reports a change to its params, inputs or code through this
# trigger. The others would only add reruns, as for a touched script.
rerun-triggers: [mtime]
# With a checksum of each large input, touching it reruns nothing.
max-checksum-file-size: 1GB

# So that the same command finishes a killed run. `onstart:` takes a lock that ends
# with its process, in place of Snakemake's.
rerun-incomplete: true
nolock: true
