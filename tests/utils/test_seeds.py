"""Tests of the hierarchical seeds from which every chain draws."""

from ensemble_boundaries.utils.seeds import Seed


def draw_first_value(seed):
    return seed.make_rng().random()


def test_stream_depends_on_root_and_on_every_child_key():
    seeds = [
        Seed(1),
        Seed(2),
        Seed(1).child(1, 23),
        Seed(1).child(12, 3),
        Seed(1).child(23, 1),
    ]
    assert len({draw_first_value(seed) for seed in seeds}) == len(seeds)


def test_nested_children_equal_one_child_with_both_keys():
    nested_seed = Seed(1).child(1).child(23)
    assert draw_first_value(nested_seed) == draw_first_value(Seed(1).child(1, 23))
