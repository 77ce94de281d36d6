# The papers' protocol. docs/configuration.md explains every key.
name: paper
seed: 20270105
proben1_source: auto
training: run # or `published`, to build from our published rows and train nothing

members: 50
repeats: 10
gaussian: {train: 400, test: 30000}

# The epochs, or else h, change from one recursion to the next, unless `recursions` is given.
experiments:
  cancer_epochs: # Figure 2
    hidden: 1
    epochs: [64, 32, 16, 8, 4, 2, 1] # assumed: the paper says only "log scale"
    k: [2, 3, 4, 5, 10, inf] # assumed: 4, 5 and 10
  diabetes_epochs: # Figure 3
    hidden: [1, 2, 3, 4]
    epochs: [64, 32, 16, 8, 4, 2, 1] # assumed, as above
    k: 2
  diabetes_recursions: # Figures 1 and 4
    hidden: 2
    epochs: 8
    k: 2
    recursions: 10 # assumed
  gaussian_recursions: # Figures 1 and 5
    hidden: 3
    epochs: 50
    k: 2
    recursions: 3 # the last one is trained with ICS(2)
  gaussian_hidden: # Figure 6
    hidden: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    epochs: 50
    k: [2, 3, 4, 5, 10, inf] # assumed: 2, 3 and inf

# The paired contrasts that decide Windeatt's claims. Each data set has:
#   k, hidden, epochs  the chain, run with this k and with k = inf
#   moderate           the epochs (Gaussian: h) against which overfitting is measured
#   setting            where the baselines and our assumptions are tested: the paper's panel (d)
#   candidates         what the ICS's stability may choose from
#   overfitting        a chain from a complexity at which k = inf overfits, down to one that does not
#   shares             for each kind of contrast, a multiplier of `repeats`
# Add any two-class set of the catalogue, or a key of own_tables. What it omits is as for cancer,
# but its shares are 1.
contrasts:
  repeats: 72
  variants_over: setting
  cancer:
    k: 2
    hidden: 1
    epochs: [64, 32, 16, 8, 4, 2, 1]
    moderate: 8
    setting: {hidden: 1, epochs: 8}
    candidates: {hidden: [1, 2, 4], k: [2, 4, 10], epochs: [2, 8, 32]}
    overfitting: {k: 2, hidden: 1, epochs: [64, 16, 4]}
    shares: {chains: 1, overfitting: 3, readings: 1, baselines: 3, others: 0.167}
  diabetes:
    k: 2
    hidden: [2, 4]
    epochs: [64, 32, 16, 8, 4, 2, 1]
    moderate: 8
    setting: {hidden: 2, epochs: 8}
    candidates: {hidden: [1, 2, 4], k: [2, 4, 10], epochs: [2, 8, 32]}
    overfitting: {k: 2, hidden: 8, epochs: [32, 12, 4]}
    shares: {chains: 0.5, overfitting: 1.5, readings: 0.25, baselines: 6, others: 0.167}
  gaussian:
    k: 4
    hidden: [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]
    epochs: 50
    moderate: 3
    setting: {hidden: 7, epochs: 50}
    candidates: {hidden: [2, 4, 7], k: [2, 4, 10], epochs: [4, 16, 50]}
    overfitting: {k: 2, hidden: [20, 10, 3], epochs: 50}
    shares: {chains: 0.5, overfitting: 1, readings: 0.167, baselines: 0.5, others: 0.167}

# The study of the exclusion strategies, and that of the readings. Both run at the contrasts'
# `setting`, on this fraction (`share`) of their repeats.
leave_out: {share: 0.333, noise: [0, 0.1, 0.2], k: [1, 2, 4]}
readings: {share: 0.167, k: 2}

# The data sets of panel.csv, in this directory. Each gets `repeats` splits and two recursions at the one
# setting below. Gains are pooled as the plain mean over data sets, with a t interval in which a data
# set is one sample. A method gains if its 95 % interval on the `classic` sets lies above zero: the
# forced sign with clean labels, and out_of_bag with flipped ones.
panel:
  datasets: all
  picked: all # each member leaves out half of all patterns; we chose this strategy on the exploring half
  seen_share: 0.3 # of `repeats`, for the exploring and confirming halves
  noise: 0.2 # the classic sets also run with this fraction of their training labels flipped
  hidden: 4
  epochs: 16
  k: 2
  train: 400 # at most, as on the Gaussian data
  test: 2000 # at most

# Tumer and Ghosh's theory. The paper has no experiments, so all of this is our design.
theory:
  draws: 100000 # for each simulation
  line: {groups: 500, patterns: 400, hidden: 2, epochs: 20}
  circle:
    groups: 200
    members: 20
    epochs: 50
    hidden: [2, 3, 4, 6, 10, 20]
    well_sized: 3 # as in Windeatt's Figure 5: the fewest nodes that can enclose a region
    oversized: 10 # the most that he uses

# Each claim's margin: the largest effect that would not matter, in the claim's own unit.
# Changing one trains nothing. One number may stand in place of an entry's several.
# `pooled` is the paper's three sets together, and `other` is any set that you add.
margins:
  W1: 1 # points: what we take "dramatic" to mean
  # Points: about two test patterns on real data, and one standard error on the Gaussian data.
  # W2's pooled margin is the smallest of its sets' margins, and W11's is their mean.
  W2: {pooled: 0.2, cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5, panel: 0.5}
  W3: 33 # per cent of the overfitting
  W4a: 33 # per cent of the spread
  W4b: 33
  W5: 0.1
  W6a: 1 # per cent, beyond 75
  W6b: 1 # per cent, below 25
  W6c: 30 # patterns: a fifth of what he gives
  W6d: 10
  W6e: 1 # per cent, beyond 75
  W6f: 1
  W7: {cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5}
  W8: {cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5}
  W9: 0.5
  W10: 0.005 # the precision of his figure
  W11a: {pooled: 0.4, cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5}
  W11b: {pooled: 0.4, cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5}
  W11c: {pooled: 0.4, cancer: 0.5, diabetes: 0.5, gaussian: 0.2, other: 0.5}
  W12: 0.5
  W13: 0.5
  # Most of these are for a measurement over its prediction, in simulation and on trained networks.
  T1a: {assumptions: 0.05, networks: 0.2}
  T1b: 3 # per cent
  T2: {assumptions: 0.05, networks: 0.2}
  T3a: {assumptions: 0.05, networks: 0.2}
  T3b: {assumptions: 0.05, networks: 0.2}
  T4a: 1.0e-9 # the precision of the computation
  T4b: 0.05
  T4c: 1.0e-4
  T5a: {assumptions: 0.05, networks: 0.2}
  T5b: 0.05
  T5c: 0.05
  T5d: {assumptions: 0.05, networks: 0.2}
  T6: 0.2 # points
  T7a: {correlation: 0, mix: 0.1} # a correlation below 0.7; a mix's error over its better half's
  T7b: {correlation: 0.1, mix: 0.1} # a correlation below 1
  T8: 0.2

# Your own tables, each as `NAME: {path: FILE, target: COLUMN}`, and how they are analysed.
own_tables: {}
analysis: {repeats: 10, hidden: 4, epochs: [32, 16, 8], k: 2}

# The optional target `multiclass`.
multiclass: {repeats: 5, hidden: 2, epochs: [8, 8], k: 2}

# These change no result. The longest jobs take about a twenty-fifth of the run. Shorter ones would
# use more cores, but each takes a few seconds to start.
repeats_per_job:
  cancer_epochs: 10
  diabetes_epochs: 10
  diabetes_recursions: 50
  gaussian_recursions: 50
  gaussian_hidden: 10
  cancer_contrasts: 54
  diabetes_contrasts: 48
  gaussian_contrasts: 9
  contrasts: 25 # for any other data set, unless NAME_contrasts is set
  leave_out: 12
  readings: 18
  panel: 2
  analysis: 10
  multiclass: 3
  other_studies: 10 # for the baselines on your tables, and any study that you add
