"""Results and episodes in the formats of other libraries: rliable, marl-eval and Minari."""

from evaleco_env.evaluation.exports.episodes import export_minari
from evaleco_env.evaluation.exports.scores import export_marl_eval, export_rliable

__all__ = ["export_marl_eval", "export_minari", "export_rliable"]
