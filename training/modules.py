"""A user's own torch modules as a policy: in memory, or by the name `rl:FOLDER[module=FILE:CLASS]`."""

import copy
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from evaleco_env import ConfigError, Observations, Policy, PolicyError, Seat, Seats
from evaleco_env.engine import DISCRETE_ROLES, ROLES, import_named, users_path
from evaleco_env.envs import focus_by_skill
from evaleco_env.errors import require_count, require_name
from evaleco_env.storage import checkpoints_at

SAFE_LOADING_FROM = "2.6"  # before it, a crafted file could run code in spite of `weights_only`


class TorchPolicy(Policy):
    """A module for each role that it plays, as in `TorchPolicy(provider=actor)`. It keeps a copy of each.

    `module(observations)` takes [rows, entries]. It gives a provider's or a funder's actions, a logit for
    each move of the regulator or the evaluator, or a `torch.distributions.Distribution` over either. The
    likeliest legal action is played. A provider's action of 10 entries has its focus by skill.

    A recurrent module has `initial_state(rows)`: a tensor or a tuple of tensors, each with the rows first.
    It is called as `module(observations, state)`, and gives `(output, state)`.
    A `forward` with a parameter named `action_mask` is given the legal moves, [rows, moves] bool.
    """

    def __init__(self, **modules: torch.nn.Module) -> None:
        if not modules:
            raise ConfigError("Give a module for at least one role, as in TorchPolicy(provider=actor).")
        for role, module in modules.items():
            require_name("role", role, ROLES)
            if not isinstance(module, torch.nn.Module):
                raise ConfigError(f"The {role}'s module must be a torch.nn.Module, not {module!r}.")
        self._modules = {role: copy.deepcopy(module).cpu().eval() for role, module in modules.items()}
        self._masked = [role for role in DISCRETE_ROLES if _takes(modules.get(role), "action_mask")]
        self._steps: dict[str, int] = {}  # by role, of the checkpoints that it was loaded from

    def for_seat(self, seat: Seat) -> SimpleNamespace:
        """What is known of its training, so that the benchmark can hold it to the budget."""
        return SimpleNamespace(description=SimpleNamespace(training={"steps": self._steps.get(seat.role)}))

    @torch.no_grad()
    def reset(self, seats: Seats) -> np.ndarray | None:
        if seats.role not in self._modules:
            raise PolicyError(f"It has no module for the {seats.role}, only for: {', '.join(self._modules)}.")
        initial_state: Any = getattr(self._modules[seats.role], "initial_state", None)
        if initial_state is None:
            return None
        state = initial_state(len(seats))
        parts = _parts(state)
        if any(part.shape[:1] != (len(seats),) for part in parts.values()):
            # Not one of evaleco's errors, which would pass for declining the seat.
            raise ValueError("Each tensor of initial_state(rows) must have the rows as its first axis.")
        memory = np.empty(len(seats), [(name, part.dtype, part.shape[1:]) for name, part in parts.items()])
        _keep(state, memory)
        return memory

    @torch.no_grad()
    def act(self, observations: Observations, memory: np.ndarray | None) -> np.ndarray:
        role, seats = observations.role, observations.seats
        output = self._output(observations, memory)
        if isinstance(output, torch.distributions.Distribution):
            output = getattr(output, "logits" if role in DISCRETE_ROLES else "mode")
        if not isinstance(output, torch.Tensor):
            raise PolicyError(
                f"The module must give a tensor or a distribution, not a {type(output).__name__}."
            )
        values, sizes = output.float().numpy(), [seats.layout.action_sizes[role]]
        if role == "provider" and focus_by_skill.is_offered(seats.layout.game):
            sizes.append(focus_by_skill.SIZE)
        if values.shape not in [(len(seats), size) for size in sizes]:
            expected = " or ".join(f"({len(seats)}, {size})" for size in sizes)
            raise PolicyError(f"The module's output has shape {values.shape}; expected {expected}.")
        if role in DISCRETE_ROLES:
            values = np.where(observations.action_mask, values, -np.inf)
        if np.isnan(values).any():
            raise PolicyError("The module's output holds NaN.")
        if role in DISCRETE_ROLES:
            return values.argmax(axis=1)
        is_by_skill = values.shape[1] != sizes[0]
        return focus_by_skill.in_full(values, seats.distinct, seats.seat_of) if is_by_skill else values

    def _output(self, observations: Observations, memory: np.ndarray | None) -> Any:
        module, vectors = self._modules[observations.role], torch.from_numpy(observations.vectors.copy())
        is_masked = observations.role in self._masked
        mask = {"action_mask": torch.from_numpy(observations.action_mask)} if is_masked else {}
        generator = torch.get_rng_state()
        if memory is None:
            output = module(vectors, **mask)
        else:
            names = memory.dtype.names or ()
            parts = tuple(torch.from_numpy(memory[name].copy()) for name in names)
            output, state = module(vectors, parts[0] if names == ("state",) else parts, **mask)
            _keep(state, memory)
        if not generator.equal(torch.get_rng_state()):
            raise PolicyError(
                "The module draws random numbers, so its results could not be repeated. "
                "Return the distribution, its mean or its logits, and not a sample."
            )
        return output


def _takes(target: Any, parameter: str) -> bool:
    function = target.forward if isinstance(target, torch.nn.Module) else target
    return function is not None and parameter in inspect.signature(function).parameters


def _parts(state: Any) -> dict[str, np.ndarray]:
    if isinstance(state, torch.Tensor):
        return {"state": state.detach().numpy()}
    return {f"state_{place}": part.detach().numpy() for place, part in enumerate(state)}


def _keep(state: Any, memory: np.ndarray) -> None:
    for name, part in _parts(state).items():
        if part.shape != memory[name].shape:
            raise PolicyError(f"The module's state has shape {part.shape}; it began as {memory[name].shape}.")
        memory[name] = part


def load_modules(folder: str, module: str, steps: int | None = None, **options: Any) -> TorchPolicy:
    """Each role's last checkpoint in the folder, or that after `steps`: a `state_dict`, by `torch.save`.

    `module` names the class or function that makes an untrained module. It is given the other options,
    and `role` if it has a parameter of that name.
    """
    path = users_path(folder)
    files = checkpoints_at(path, None if steps is None else require_count("steps", steps, 0))
    if not files:
        if seeds := sorted(path.glob("seed_*")):
            raise PolicyError(f"{path} holds training seeds. Here, name one of them, such as {seeds[0]}.")
        wanted = "STEPS" if steps is None else steps
        raise PolicyError(
            f"{path} has no checkpoint named ROLE_{wanted}.pt, as in provider_{steps or 5000}.pt."
        )
    make = import_named(str(module))
    if isinstance(make, torch.nn.Module) or not callable(make):
        raise ConfigError(f"{module!r} must be a class or a function that makes a torch module.")
    policy = TorchPolicy(**{role: _loaded(make, role, options, file) for role, file in files.items()})
    policy._steps = {role: int(file.stem.rpartition("_")[2]) for role, file in files.items()}
    return policy


def _loaded(make: Callable[..., Any], role: str, options: dict[str, Any], file: Path) -> torch.nn.Module:
    if torch.__version__ < SAFE_LOADING_FROM:
        raise PolicyError(f"Reading {file} safely needs torch {SAFE_LOADING_FROM} or later.")
    with torch.random.fork_rng(devices=[]):  # a training that scores its checkpoints keeps its own draws
        torch.default_generator.manual_seed(0)  # for whatever the `state_dict` leaves out
        module = make(**({"role": role} if _takes(make, "role") else {}), **options)
    try:
        module.load_state_dict(torch.load(file, map_location="cpu", weights_only=True))
    except pickle.UnpicklingError:
        raise PolicyError(
            f"{file} is not a file of tensors alone, and nothing else is loaded, since it could run code. "
            "Save it with torch.save(module.state_dict(), path)."
        ) from None
    except (RuntimeError, TypeError, EOFError, LookupError, OSError) as error:
        raise PolicyError(f"Cannot load {file} into a {type(module).__name__}: {error}") from error
    return module
