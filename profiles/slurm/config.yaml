executor: slurm
jobs: 50
latency-wait: 30

# About twice the memory that benchmarks/schedule.py measures, and time for config/thorough.yaml.
default-resources: {mem_mb: 800, runtime: 5}
set-resources:
  # The study `analysis` grows with your table.
  train_study:
    mem_mb: "4000 if wildcards.study == 'analysis' else 1800"
    runtime: "240 if wildcards.study == 'analysis' else 20"
  train_examples: {mem_mb: 1500, runtime: 5}
  train_on_line: {mem_mb: 1500, runtime: 5}
  train_on_circle: {mem_mb: 1500, runtime: 5}
  observe_chains: {mem_mb: 1500, runtime: 5}
  # These grow with your table.
  read_own_table: {mem_mb: 4000, runtime: 10}
  vote_on_rows: {mem_mb: 4000, runtime: 240}
  summarise_own_table: {mem_mb: 2000, runtime: 10}
