"""Which lab made a model, where the table does not say."""

import re

_FAMILIES = {
    "OpenAI": r"(chat)?gpt-?(\d|oss)|o\d\b|(text|code)-(davinci|curie|babbage|ada)|davinci|codex",
    "Anthropic": r"claude",
    "Google": r"gemini|gemma|palm|gopher|chinchilla",
    "Meta": r"(meta-)?llama|opt-",
    "xAI": r"grok",
    "DeepSeek": r"deepseek(?!.*distill)",
    "Mistral": r"(open-)?(mistral|mixtral|ministral|magistral|codestral|devstral|pixtral)",
    "Alibaba": r"qwen|qwq",
    "Microsoft": r"phi-",
    "Moonshot": r"kimi",
    "Amazon": r"amazon",
}


def lab_of(model: str) -> str:
    """The lab whose family name the model's begins with, after any `host/`; otherwise ""."""
    name = re.sub(r"[ _]", "-", model.rpartition("/")[2].casefold())
    return next((lab for lab, family in _FAMILIES.items() if re.match(family, name)), "")
