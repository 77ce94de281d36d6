"""Trials, studies, baselines and paired gains, independent of either paper."""
