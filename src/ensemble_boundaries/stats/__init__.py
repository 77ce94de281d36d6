"""Interval estimates, decision rules and claims, independent of either paper.

Read `estimates`, `decision_rules`, `margins` and `claims` in that order.
"""
