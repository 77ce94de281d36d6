"""Test Tumer and Ghosh's theory by simulation and on trained networks.

The subpackages are stages, and a stage imports only earlier ones.

`studies`
    `checks` computes each result in three ways under the paper's assumptions.
    `line_networks` and `circle_networks` train on a 1-D and a 2-D problem, and `rays`
    measures each classifier's boundary and true added error.
`tables`
    `curves` shows where the approximations fail. `averaging` (1-D) and `decomposition`
    (2-D) compare the trained networks with the theory.
`claims`
    The tests of claims T1 to T8, which read the tables through `evidence`.
`figures`, `report`
    The figures, numbers and LaTeX tables of the report.
"""
