"""The heuristic-mode figures published for the reference model. Nothing of ours is fitted to them."""

CREDIT = (
    "Published figures are from the authors of the AI Evaluation Ecosystem Simulation "
    "(aims-foundations/evarium), whose run data are CC-BY-4.0."
)
SEED_COUNT = 50

RUNGS = ("public_only", "baseline", "private_dominant", "private_only", "iid_holdout")
GAPS = {  # in the final round, by rung; means of 50 seeds
    "General Capability": (0.0286, 0.0298, 0.0201, 0.0093, 0.0286),
    "Coding Evaluation": (0.0180, 0.0182, 0.0118, 0.0052, 0.0178),
    "Safety Evaluation": (0.0324, 0.0256, 0.0258, 0.0213, 0.0319),
    "Instruction Following": (-0.0071, -0.0070, 0.0081, 0.0238, -0.0083),
    "Scientific Reasoning": (0.0688, 0.0609, 0.0612, 0.0503, 0.0699),
    "Clinical Reasoning": (0.0239, 0.0244, 0.0328, 0.0403, 0.0240),
    "Adversarial Robustness": (0.0308, 0.0349, 0.0323, 0.0355, 0.0303),
    "Hard Coding": (0.0190, 0.0163, 0.0158, 0.0133, 0.0189),
    "Agentic Tasks": (-0.1338, -0.1329, -0.0925, -0.0514, -0.1340),
    "Advanced Math": (0.0755, 0.0403, 0.0594, 0.0405, 0.0763),
    "Function Calling": (-0.1123, -0.1120, -0.0469, 0.0191, -0.1126),
    "Long Context": (-0.0067, -0.0065, 0.0001, 0.0066, -0.0075),
    "Legal Reasoning": (0.0264, 0.0268, 0.0309, 0.0345, 0.0264),
}
FINAL_HHI = {"public_only": 0.548, "baseline": 0.556, "private_only": 0.559}
FINAL_HHI_SD = 0.12  # between seeds
SURPLUS = {  # a skill's mean under `public_only`, less the mean of all six
    "reasoning": 0.107,
    "coding": 0.040,
    "knowledge": 0.066,
    "safety": 0.057,
    "communication": 0.028,
    "agentic": -0.298,
}
OUTLIERS = ("Agentic Tasks", "Function Calling")
"""The paper's headline figures leave these out, as calibration outliers."""
FEATURED = (
    "Advanced Math",
    "Safety Evaluation",
    "Clinical Reasoning",
    "Coding Evaluation",
    "Instruction Following",
)
"""The benchmarks of the paper's main figure."""


def published_gaps(rung: str) -> dict[str, float]:
    return {name: gaps[RUNGS.index(rung)] for name, gaps in GAPS.items()}
