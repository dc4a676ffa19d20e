"""The text environment of one seat, alone and in a batch."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import gymnasium

from evaleco_env import ActionError, ConfigError, EpisodeError
from evaleco_env.engine import as_seeds
from evaleco_env.envs import Adapter, SimulationSpec
from evaleco_env.errors import require_count

from .parallel import ParallelTextEnv, play_on

Info = dict[str, Any]
Step = tuple[str, float, bool, bool, Info]
Seeds = int | Sequence[int]


class TextEnv(Adapter, gymnasium.Env[str, str]):
    """`reset` gives a prompt, and `step` takes the reply. Make one with `text_env`."""

    metadata = {key: ParallelTextEnv.metadata[key] for key in ("render_modes", "render_fps")}  # noqa: RUF012

    def __init__(self, parallel: ParallelTextEnv) -> None:
        if len(parallel.possible_agents) > 1:
            raise ConfigError(
                "seat names one agent, such as 'provider_0'. For several, use parallel_text_env."
            )
        self.parallel, (self.agent,) = parallel, parallel.possible_agents
        """The same game in its PettingZoo form, which has `config`, `tell` and the like."""
        self._simulation = parallel._simulation
        self.observation_space = parallel.observation_spaces[self.agent]
        self.action_space = parallel.action_spaces[self.agent]
        self.render_mode = parallel.render_mode

    def _rebuilt(self, spec: SimulationSpec) -> Self:
        return type(self)(self.parallel._rebuilt(spec))

    @property
    def episode_seed(self) -> int:
        return self.parallel.episode_seed

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[str, Info]:
        prompts, infos = self.parallel.reset(seed, options)
        super().reset(seed=None if seed is None else self.episode_seed)
        return prompts[self.agent], infos[self.agent]

    def step(self, action: str) -> Step:
        return self._own(self.parallel.step({self.agent: action}))

    def _own(self, step: tuple[Any, ...]) -> Step:
        (prompts, rewards, terminated, truncated, infos), agent = step, self.agent
        return prompts[agent], rewards[agent], terminated[agent], truncated[agent], infos[agent]

    def render(self) -> Any:
        return self.parallel.render()

    def group(self, size: int) -> "BatchedTextEnv":
        """A batch of copies that continue from this prompt, all with the same randomness."""
        return BatchedTextEnv([copy.deepcopy(self) for _ in range(require_count("size", size, 1))])


class BatchedTextEnv:
    """Everything is a list, with an entry for each world. Make one with `batched_text_env`.

    Bad replies make episodes differ in length, so none restarts by itself. One that has ended keeps its flags
    and its info, has the prompt "" and the reward 0, and ignores its reply.
    """

    def __init__(self, envs: Sequence[TextEnv]) -> None:
        self.envs, self.num_worlds = list(envs), len(envs)
        self._endings: dict[int, Step] = {}

    @property
    def episode_seeds(self) -> list[int]:
        return [env.episode_seed for env in self.envs]

    def reset(self, seed: Seeds | None = None, options: Info | None = None) -> tuple[list[str], list[Info]]:
        """One seed `s` gives world `w` the seed `s + w`. For a group on one seed, give `[s] * num_worlds`."""
        seeds = [None] * self.num_worlds if seed is None else self._spread(seed)
        starts = [env.reset(seed=each, options=options) for env, each in zip(self.envs, seeds, strict=True)]
        self._endings = {}
        return [prompt for prompt, _ in starts], [info for _, info in starts]

    def step(self, replies: Sequence[str | None]) -> tuple[list[Any], ...]:
        """Prompts, rewards, `terminated`, `truncated` and infos."""
        if (
            isinstance(replies, str | dict)
            or not hasattr(replies, "__len__")
            or len(replies) != self.num_worlds
        ):
            raise ActionError(f"step() takes a list of {self.num_worlds} replies, one for each world.")
        playing: dict[int, Any] = {w: reply for w, reply in enumerate(replies) if w not in self._endings}
        if not playing:
            raise EpisodeError("Every episode is over; call reset().")
        for w, reply in playing.items():  # before any world moves
            self.envs[w].parallel.require_replies({self.envs[w].agent: reply})
        for w, reply in playing.items():
            self.envs[w].parallel.hear({self.envs[w].agent: reply})
        play_on([self.envs[w].parallel for w in playing])
        steps = dict(self._endings)
        for w in playing:
            _, _, terminated, truncated, info = steps[w] = self.envs[w]._own(self.envs[w].parallel.end_step())
            if terminated or truncated:
                self._endings[w] = "", 0.0, terminated, truncated, info | {"fault": "", "fallback": False}
        return tuple([steps[w][part] for w in range(self.num_worlds)] for part in range(5))

    def fork(self, seed: Seeds) -> Self:
        """A copy that continues from here with other seeds' randomness, which are spread as by `reset`."""
        forked = type(self)([env.fork(each) for env, each in zip(self.envs, self._spread(seed), strict=True)])
        forked._endings = dict(self._endings)
        return forked

    def _spread(self, seed: Any) -> list[int]:
        seeds = as_seeds(seed).tolist()
        if not hasattr(seed, "__len__"):
            return as_seeds(range(seeds[0], seeds[0] + self.num_worlds)).tolist()
        if len(seeds) != self.num_worlds:
            raise ConfigError(
                f"Expected one seed, or one for each of the {self.num_worlds} worlds, not {len(seeds)}."
            )
        return seeds
