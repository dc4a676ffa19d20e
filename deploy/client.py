"""The client that OpenEnv wants beside a pushed environment. Its generic one works too."""

from typing import Any

from openenv.core import GenericEnvClient


class EvalecoEnv(GenericEnvClient):
    """`step` also takes a reply, a vector or a move's number as it is."""

    def _step_payload(self, action: Any) -> dict[str, Any]:
        return {"action": action} if isinstance(action, str | list | int) else super()._step_payload(action)
