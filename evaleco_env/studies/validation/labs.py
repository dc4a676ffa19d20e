"""Which lab made a model, as opposed to who submitted, uploaded or served it."""

import re

_LABS = {  # how its models' names begin, and how its own other names do
    "openai": (
        r"(chat)?gpt-?(\d|oss)|o\d\b|(text-|code-)?(davinci|curie|babbage|ada)\b|codex|cua$|computer-use-preview",
        "",
    ),
    "anthropic": (r"claude", ""),
    "google": (r"gemini|gemma|palm|gopher|chinchilla|glam\b|learnlm|t5-|switch-", r"deepmind"),
    "meta": (r"(meta-)?llama|opt-", r"facebook"),
    "xai": (r"grok", r"x[.-]ai"),
    "deepseek": (r"deepseek", ""),
    "mistral": (r"(open-)?(mistral|mixtral|ministral|magistral|codestral|devstral|pixtral)", r"mistralai"),
    "alibaba": (r"(code)?qwen|qwq", r"qwen"),
    "microsoft": (r"phi-|wizardlm", ""),
    "moonshot": (r"kimi", r"moonshotai"),
    "amazon": (r"amazon", ""),
    "zhipu": (r"(chat)?glm", r"thudm|z\.?ai"),
    "01-ai": (r"yi-", r"01\.ai"),
    "tii": (r"falcon", r"tiiuae|technology-innovation"),
    "nvidia": (r"nvidia|nemotron", ""),
}
_DERIVED = (
    r"(llama|qwen|mistral|mixtral).*(tulu|llava|nemotron|hermes|openorca)"  # trained further by another lab
)


def lab_of(model: str, uploader: str = "") -> str:
    """By its family name, after any `host/`, or its uploader's. "" if there is neither, or they disagree."""
    name = _spelled(model.rpartition("/")[2])
    labs = {
        lab for lab, (family, _) in _LABS.items() if re.match(family, name) and not re.search(_DERIVED, name)
    }
    labs |= {lab_named(uploader)} - {""}
    return labs.pop() if len(labs) == 1 else ""


def lab_named(text: str) -> str:
    """One spelling for each lab, so that Google DeepMind's records count with Google's."""
    name = _spelled(text)
    known = (lab for lab, (_, other) in _LABS.items() if re.match(rf"({lab}|{other or lab})\b", name))
    return next(known, text.casefold())


def _spelled(name: str) -> str:
    return re.sub(r"[ _]", "-", name[:200].casefold())
