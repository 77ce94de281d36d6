# More repeats and doses for everything that decides a claim, and readings over whole chains.
# What is not set here comes from config.yaml.
name: thorough
repeats: 30
contrasts: {repeats: 200, variants_over: chains}
leave_out: {k: [1, 2, 4, 10]}
