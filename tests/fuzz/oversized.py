"""Files that a parser, or the explaining of their faults, could spend minutes or gigabytes on."""

from itertools import pairwise

LONG = 3_900_000


def lines(pattern, count):
    return "".join(pattern.format(n=n) + "\n" for n in range(count))


def table(count, prefix="k"):
    return "{" + ", ".join(f"{prefix}{n}: 1" for n in range(count)) + "}"


LAUGHS = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 9)}]\n" for old, new in pairwise("abcdefghijkl")
)

# By name: the text, and what the refusal says.
OVERSIZED = {
    "flow list.yaml": (lambda: "providers: [" + "1," * (LONG // 2) + "]", "too many values"),
    "block list.yaml": (lambda: "providers:\n" + "- 1\n" * (LONG // 4), "too many values"),
    "dashes.yaml": (lambda: "providers:\n" + ("- " * 18 + "1\n") * 90_000, "too many values"),
    "names.yaml": (lambda: "opening_benchmarks:\n" + lines("- b{n}", 90_000), "far more"),
    "flow depth.yaml": (lambda: "rounds: " + "[" * 90_000, "nest"),
    "block depth.yaml": (lambda: "- " * (LONG // 2), "nested"),
    "aliases.yaml": (lambda: LAUGHS, "too many values"),
    "aliased text.yaml": (lambda: f"a: &a {'x' * 3_000_000}\nb: [{'*a,' * 90_000}]", "characters"),
    "directives.yaml": (lambda: lines("%TAG !a{n}! b", 90_000) + "---\nrounds: 1", "too many"),
    "number.yaml": (lambda: "rounds: " + "9" * LONG, "rounds"),
    "key.yaml": (lambda: f"? {'k' * LONG}\n: 1", "a key of"),
    "name.yaml": (lambda: f"providers: [{'ab ' * (LONG // 3)}]", "name"),
    "model.yaml": (lambda: f"providers: {{New: {{like: {'ab ' * (LONG // 3)}}}}}", "like"),
    "opener.yaml": (lambda: f"opening_benchmarks: [{'ab ' * (LONG // 3)}]", "opening_benchmarks"),
    "providers.yaml": (lambda: "providers:\n" + lines("  p{n}: {{like: Apex AI}}", 500), "at most 60"),
    "focus.yaml": (
        lambda: (
            f"providers:\n  p: {{like: Apex AI, focus: {table(500)}}}\n"
            + lines(
                "  p{n}: {{like: p, focus: " + table(500, "j").replace("{", "{{").replace("}", "}}") + "}}",
                90,
            )
        ),
        "far more",
    ),
    "dotted key.toml": (lambda: "a." * 30_000 + "a = 1", "nested"),
    "quoted dotted key.toml": (lambda: "'a' . \"b\"." * 15_000 + "a = 1", "nested"),
    "dotted table.toml": (lambda: "[" + "a." * 30_000 + "a]", "nested"),
    "dotted keys.toml": (
        lambda: "[" + "t." * 18 + "t]\n" + lines("k{n}" + ".a" * 18 + " = 1", 5000),
        "nested",
    ),
    "list.toml": (lambda: "providers = [" + "1," * (LONG // 2) + "]", "too many values"),
    "tables.toml": (lambda: lines("[t{n}]", 49_000), "far more"),
    "depth.toml": (lambda: "rounds = " + "[" * 90_000, "nested"),
    "number.toml": (lambda: "rounds = " + "9" * LONG, "too large"),
    "escapes.toml": (lambda: 'rounds = "' + "\\n" * (LONG // 2) + '"', "too many values"),
    "key.toml": (lambda: "k" * LONG + " = 1", "a key of"),
    "list.json": (lambda: '{"providers": [' + "{}," * (LONG // 3) + "{}]}", "too many values"),
    "depth.json": (lambda: "[" * 90_000, "nested"),
    "number.json": (lambda: '{"rounds": ' + "9" * LONG + "}", "digits"),
    "rounds.json": (lambda: '{"rounds": 1000000000000}', "2000"),
}
