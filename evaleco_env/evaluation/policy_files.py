"""The files behind a policy's name."""

from evaleco_env.storage.identity import PRETRAINED, PROMPT_FILES, digests, path_of

__all__ = ["PRETRAINED", "PROMPT_FILES", "digests", "path_of"]
