"""The ladder's final-round gaps, their contrasts, and how they go with the surplus of a skill."""

import numpy as np

from evaleco_env.games.common.terms import DIMENSIONS
from evaleco_env.statistics import fit
from evaleco_env.studies.common import published
from evaleco_env.studies.common.arms import Results
from evaleco_env.studies.common.published import RUNGS, published_gaps
from evaleco_env.studies.common.series import by_name, headline, scored_benchmarks, skill_surplus
from evaleco_env.studies.ladder.claims import EQUAL_START

WHOLE_EFFECT, EQUAL_START_EFFECT = "Δg", "Δg from equal starts"
STEPS = {  # what it isolates: treatment, control
    "Lag": ("iid_holdout", "public_only"),
    "Mild shift": ("private_dominant", "iid_holdout"),
    "Strong shift": ("private_only", "private_dominant"),
}
CONTRASTS = {
    **STEPS,
    WHOLE_EFFECT: ("private_only", "public_only"),
    EQUAL_START_EFFECT: (f"private_only+{EQUAL_START}", f"public_only+{EQUAL_START}"),
}
PUBLISHED_SHIFTS = {
    name: gap - published_gaps("public_only")[name] for name, gap in published_gaps("private_only").items()
}


class Ladder:
    """`gaps` is by rung and `contrasts` by contrast; both are then by benchmark."""

    def __init__(self, results: Results) -> None:
        public = results["public_only"]
        self.benchmarks = scored_benchmarks(public, public["benchmark_gaps"])
        self.headline = list(headline(self.benchmarks))
        self.gaps = {rung: by_name(self.benchmarks, results[rung]["benchmark_gaps"]) for rung in RUNGS}
        self.contrasts = {
            name: by_name(
                self.benchmarks, results[treated]["benchmark_gaps"] - results[control]["benchmark_gaps"]
            )
            for name, (treated, control) in CONTRASTS.items()
        }
        self.shifts = self.contrasts[WHOLE_EFFECT]
        self.surplus = dict(zip(DIMENSIONS, skill_surplus(public).tolist(), strict=True))
        weights = {name: public.config.benchmarks[self.benchmarks[name]].weights for name in self.headline}
        heaviest = {name: DIMENSIONS[int(np.argmax(each))] for name, each in weights.items()}
        ours = [(self.surplus[skill], self.shifts[name].mean) for name, skill in heaviest.items()]
        theirs = [
            (published.SURPLUS[skill], PUBLISHED_SHIFTS.get(name, np.nan)) for name, skill in heaviest.items()
        ]
        # Each headline benchmark's Δg against the surplus of its heaviest skill: [2, benchmark].
        self.points, self.published_points = np.transpose(ours), np.transpose(theirs)
        self.line, self.published_line = fit(*self.points), fit(*self.published_points)
