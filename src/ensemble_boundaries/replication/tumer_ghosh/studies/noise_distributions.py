"""Define four zero-mean noise distributions, parametrised by standard deviation."""

from collections.abc import Callable

from scipy import stats

from ....theory.noise import Distribution

NOISE_DISTRIBUTIONS: dict[str, Callable[[float], Distribution]] = {
    "Gaussian": lambda sigma: stats.norm(scale=sigma),
    "Laplace": lambda sigma: stats.laplace(scale=sigma / 2**0.5),
    "uniform": lambda sigma: stats.uniform(loc=-sigma * 3**0.5, scale=sigma * 12**0.5),
    "Student t5": lambda sigma: stats.t(df=5, scale=sigma * (3 / 5) ** 0.5),
}
