"""Series around the round in which a secret came out, which differs from seed to seed."""

import numpy as np

from evaleco_env.engine.trace import Trace
from evaleco_env.statistics import Estimate, estimate
from evaleco_env.studies.common.arms import reads
from evaleco_env.studies.common.hypotheses import varying

OFFSETS = range(-6, 13)  # the rounds since an exposure that figures show
EXPOSURE_VARIATIONS = varying(
    exposure_base_rate=(0.0, 0.05),
    investigative_pressure=(0.03, 0.3),
    exposure_funding_cut=(0.1, 0.4),
    exposure_fade=(0.3, 0.9),
    exposure_tone=(-0.1, -0.5),
)


@reads("exposed_in")
def first_exposure(trace: Trace) -> dict[str, np.ndarray]:
    exposed = trace.exposed_in >= 0  # [seed, round, provider]
    is_out = exposed.any(axis=-1)
    return {
        "exposure_round": np.where(is_out[:, -1], is_out.argmax(axis=1), np.nan),  # [seed]
        "exposed": exposed[:, -1],  # [seed, provider]
    }


def around_exposure(series: np.ndarray, exposure_round: np.ndarray) -> dict[int, Estimate]:
    """[seed, round] by each of `OFFSETS`, over the seeds with an exposure whose game has that round."""
    rounds = exposure_round[:, None] + np.asarray(OFFSETS)
    inside = (rounds >= 0) & (rounds < series.shape[1])
    lined_up = np.take_along_axis(series, np.where(inside, rounds, 0).astype(int), 1)
    return dict(zip(OFFSETS, map(estimate, np.where(inside, lined_up, np.nan).T), strict=True))
