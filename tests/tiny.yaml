# The smallest run that still passes through every rule.
name: tiny
proben1_source: packaged
members: 4
repeats: 3
gaussian: {train: 60, test: 200}
experiments:
  cancer_epochs: {epochs: [2, 1], k: [2, inf]}
  diabetes_epochs: {hidden: [2], epochs: [2, 1]}
  diabetes_recursions: {epochs: 2, recursions: 2}
  gaussian_recursions: {epochs: 3}
  gaussian_hidden: {hidden: [2, 1], epochs: 3, k: [4, inf]}
theory:
  draws: 200
  line: {groups: 3, patterns: 60, epochs: 3}
  circle: {groups: 3, members: 4, epochs: 3, hidden: [2], well_sized: 2, oversized: 3}
contrasts:
  repeats: 3
  cancer: &design
    epochs: [3, 2, 1]
    setting: {hidden: 2, epochs: 2}
    hidden: 2
    candidates: {hidden: [2], k: [2, 4], epochs: [1, 2]}
    overfitting: {hidden: 2, epochs: [3, 1]}
    shares: {chains: 1, overfitting: 1, readings: 1, baselines: 1, others: 1}
  diabetes: {<<: *design, hidden: [2]}
  gaussian: {<<: *design, hidden: [3, 2], epochs: 2, overfitting: {hidden: [3, 2], epochs: 2}}
leave_out: {noise: [0.2], k: [2]}
panel: {datasets: [parabolic, two_class, haberman], hidden: 2, epochs: 2, train: 60}
analysis: {repeats: 3, hidden: 2, epochs: [8, 4]}
