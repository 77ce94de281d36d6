# The same DAG, small: it shows that everything works, and is too small to judge a paper by.
# What is not set here comes from config.yaml.
name: quick
members: 10
repeats: 3
gaussian: {test: 3000}
experiments:
  gaussian_hidden: {hidden: [10, 7, 3, 1]}
  diabetes_epochs: {hidden: [2, 3, 4]}
contrasts:
  repeats: 3
  cancer: {candidates: {hidden: [1, 2]}}
  diabetes: {candidates: {hidden: [2, 4]}, overfitting: {hidden: 4}}
  gaussian: {hidden: [10, 7, 3], candidates: {hidden: [3, 7]}, overfitting: {hidden: [10, 3]}}
leave_out: {noise: [0, 0.2]}
panel: {datasets: [crabs, frogs, houses, leaves, cars, programmes, bupa, ecoli, haberman]}
theory:
  draws: 10000
  line: {groups: 10}
  circle: {groups: 5, members: 10, hidden: [3, 10]}
analysis: {repeats: 3}
multiclass: {repeats: 3}
