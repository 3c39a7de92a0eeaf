"""Bootstrap confidence intervals of the metrics, by resampling documents."""

from oonp.evaluation.comparison import Comparison
from oonp.evaluation.scores import Scores

_RESAMPLE_COUNT = 1000


class Bootstrap:
    """Collects each document's numerator and denominator of each metric."""

    def __init__(self) -> None:
        self._document_ratios: list[list[tuple[int, int]]] = []

    def add(self, comparison: Comparison) -> None:
        """Add one document."""
        scores = Scores()
        scores.add(comparison)
        self._document_ratios.append(list(scores.compute_ratios().values()))

    def compute_intervals(self) -> dict[str, tuple[float, float]]:
        """Return the 95% interval of each metric, by name, or nothing if no document was added."""
        if not (count := len(self._document_ratios)):
            return {}
        import numpy as np  # slow to import, and only `--errors` needs it

        ratios, generator = np.array(self._document_ratios, dtype=float).reshape(count, -1), np.random.default_rng(0)
        resamples = (
            np.bincount(generator.integers(count, size=count), minlength=count) for _ in range(_RESAMPLE_COUNT)
        )
        totals = np.array([weights @ ratios for weights in resamples])
        lows, highs = np.quantile(totals[:, ::2] / totals[:, 1::2].clip(1), [0.025, 0.975], axis=0).tolist()
        return dict(zip(Scores().compute_ratios(), zip(lows, highs, strict=True), strict=True))
