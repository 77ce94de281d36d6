"""Batched Levenberg–Marquardt training of ensembles of neural networks."""

from .ensemble import Ensemble, train
from .initial_weights import draw_rbf_weights, draw_uniform_weights, nguyen_widrow
from .mlp import MLP
from .rbf import RBF
