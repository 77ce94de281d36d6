"""Classification problems with Gaussian classes and closed-form posteriors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ..utils.types import FloatArray, IntArray, Patterns


@dataclass(frozen=True)
class GaussianProblem:
    """Isotropic Gaussian classes with equal priors: class c is N(μ_c, σ_c² I).

    Attributes
    ----------
    means : tuple of shape (n_classes, n_features)
        Mean μ_c of each class.
    deviations : tuple of shape (n_classes,)
        Standard deviation σ_c of each class.
    """

    means: tuple[tuple[float, ...], ...]
    deviations: tuple[float, ...]

    def sample(
        self, n_samples: int, rng: np.random.Generator
    ) -> tuple[FloatArray, IntArray]:
        """Draw labelled points.

        The classes are assigned cyclically, so every prefix of the sample is balanced.

        Parameters
        ----------
        n_samples : int
            Number of points.
        rng : numpy.random.Generator
            Source of randomness.

        Returns
        -------
        points : ndarray of shape (n_samples, n_features)
            Sampled points.
        classes : ndarray of shape (n_samples,)
            Class index of each point.
        """
        means = np.array(self.means)
        deviations = np.array(self.deviations)
        n_classes, n_features = means.shape
        classes = np.arange(n_samples) % n_classes
        noise = rng.standard_normal((n_samples, n_features))
        return means[classes] + deviations[classes, None] * noise, classes

    def sample_patterns(self, n_samples: int, rng: np.random.Generator) -> Patterns:
        """Draw points with binary labels.

        Parameters
        ----------
        n_samples : int
            Number of points.
        rng : numpy.random.Generator
            Source of randomness.

        Returns
        -------
        Patterns
            The points of `sample`, with the label True for class index 0.
        """
        points, classes = self.sample(n_samples, rng)
        return Patterns(points, classes == 0)

    def compute_density(self, points: ArrayLike) -> FloatArray:
        """Compute the marginal density of the inputs.

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x at which to evaluate.

        Returns
        -------
        ndarray of shape (...)
            p(x).
        """
        return np.exp(self._compute_log_joint(points)).sum(axis=-1)

    def compute_posteriors(self, points: ArrayLike) -> FloatArray:
        """Compute the posterior probability of each class.

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x at which to evaluate.

        Returns
        -------
        ndarray of shape (..., n_classes)
            p(c | x).
        """
        return special.softmax(self._compute_log_joint(points), axis=-1)

    def compute_posterior_gradients(self, points: ArrayLike) -> FloatArray:
        """Compute the gradient of each posterior with respect to x.

        With the scores g_c = ∇ log p(x | c), this is p(c | x) (g_c − Σₖ p(k | x) gₖ).

        Parameters
        ----------
        points : array-like of shape (..., n_features)
            Points x at which to evaluate.

        Returns
        -------
        ndarray of shape (..., n_classes, n_features)
            ∇p(c | x).
        """
        variances = np.square(self.deviations)
        scores = -self._subtract_means(points) / variances[:, None]
        posteriors = self.compute_posteriors(points)[..., None]
        mean_score = (posteriors * scores).sum(axis=-2, keepdims=True)
        return posteriors * (scores - mean_score)

    def compute_bayes_circle(self) -> tuple[FloatArray, float]:
        """Compute the circular Bayes boundary of a two-class problem.

        With precisions λ_c = 1 / σ_c² in d dimensions, the posteriors are equal at

            λ₀ ‖x − μ₀‖² − λ₁ ‖x − μ₁‖² = d log(λ₀ / λ₁).

        Completing the square gives the circle. Class 0 is the more probable inside it.

        Returns
        -------
        centre : ndarray of shape (n_features,)
            Centre of the circle.
        radius : float
            Radius of the circle.

        Raises
        ------
        ValueError
            Unless there are two classes and σ₀ < σ₁.
        """
        if len(self.means) != 2 or self.deviations[0] >= self.deviations[1]:
            raise ValueError(
                "the Bayes circle needs two classes with deviations[0] < "
                f"deviations[1], got deviations={self.deviations}"
            )
        means = np.array(self.means)
        precisions = 1 / np.square(self.deviations)
        signed_precisions = precisions * [1, -1]
        precision_difference = signed_precisions.sum()  # λ₀ − λ₁
        centre = signed_precisions @ means / precision_difference

        log_ratio = means.shape[1] * np.log(precisions[0] / precisions[1])
        constant = signed_precisions @ (means**2).sum(axis=1)  # λ₀‖μ₀‖² − λ₁‖μ₁‖²
        squared_radius = centre @ centre + (log_ratio - constant) / precision_difference
        return centre, float(np.sqrt(squared_radius))

    def compute_boundary_distances(self, points: FloatArray) -> FloatArray:
        """Compute the distance of each point from the Bayes circle.

        Parameters
        ----------
        points : ndarray of shape (..., n_features)
            Points x at which to evaluate.

        Returns
        -------
        ndarray of shape (...)
            Unsigned Euclidean distances.
        """
        centre, radius = self.compute_bayes_circle()
        return np.abs(np.linalg.norm(points - centre, axis=-1) - radius)

    def compute_bayes_error(self) -> float:
        """Compute the Bayes error, as a fraction, of a problem with a Bayes circle.

        Within a class, ‖x − centre‖² / σ² has a non-central χ² distribution.
        """
        centre, radius = self.compute_bayes_circle()
        variances = np.square(self.deviations)
        offsets = self._subtract_means(centre)
        noncentrality = (offsets**2).sum(axis=1) / variances
        mass_inside = special.chndtr(radius**2 / variances, len(centre), noncentrality)
        first_class_error = 1 - mass_inside[0]
        second_class_error = mass_inside[1]
        return float(first_class_error + second_class_error) / 2

    def _subtract_means(self, points: ArrayLike) -> FloatArray:
        """Return x − μ_c with shape (..., n_classes, n_features)."""
        points = np.asarray(points, dtype=float)
        # Fortran order makes reductions over the two short trailing axes much faster.
        return np.subtract(points[..., None, :], self.means, order="F")

    def _compute_log_joint(self, points: ArrayLike) -> FloatArray:
        """Return log p(x, c) with shape (..., n_classes)."""
        n_classes = len(self.means)
        n_features = len(self.means[0])
        variances = np.square(self.deviations)
        normaliser = n_classes * (2 * np.pi * variances) ** (n_features / 2)
        squared_distances = (self._subtract_means(points) ** 2).sum(axis=-1)
        return -squared_distances / (2 * variances) - np.log(normaliser)


CIRCLE_PROBLEM = GaussianProblem(means=((0.0, 0.0), (2.0, 0.0)), deviations=(1.0, 2.0))
"""The problem of Windeatt's Experiment 3."""

LINE_PROBLEM = GaussianProblem(means=((-1.0,), (1.0,)), deviations=(1.0, 1.0))
"""Our 1-D model of Tumer and Ghosh's classes i and j, with the Bayes boundary at 0."""
