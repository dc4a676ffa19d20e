"""Naming a model, and where its key may go."""

import logging
import pickle
import subprocess
import sys
import traceback

import pytest

from evaleco_env.errors import ConfigError, MissingExtraError
from llm_policies.services import Calls, FatalCallError, Model
from llm_policies.services.endpoints import NO_KEY, endpoint_of
from llm_policies.services.vendors import VENDORS
from tests.llm.questions import AT_ONCE, CLAUDE, GPT, ask
from tests.llm.scripted import Fault, Scripted

SECRET = "sk-made-up-0123456789"


@pytest.fixture
def setenv(monkeypatch):
    def set_all(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.mark.parametrize(
    ("text", "variables", "expected"),
    [
        ("", {}, "anthropic/claude-sonnet-4-6"),
        (" OpenAI ", {}, "openai/gpt-6-luna"),
        ("claude-haiku-5-5", {}, "anthropic/claude-haiku-5-5"),
        ("gemini-4-hydrogen", {}, "gemini/gemini-4-hydrogen"),
        ("compatible/org/Model:7b", {}, "compatible/org/Model:7b"),
        ("", {"LLM_PROVIDER": "Gemini"}, "gemini/gemini-3.8-flash"),
        ("gpt-oss", {"LLM_PROVIDER": "ollama"}, "ollama/gpt-oss"),
        ("org/model", {"LLM_PROVIDER": "compatible"}, "compatible/org/model"),
        ("", {"LLM_PROVIDER": "compatible", "LLM_MODEL": "openai/oss"}, "compatible/openai/oss"),
        ("", {"LLM_MODEL": "openai/gpt-5.4-mini"}, "openai/gpt-5.4-mini"),
        ("openai", {"LLM_MODEL": "gpt-5.4-mini"}, "openai/gpt-5.4-mini"),
        ("anthropic", {"LLM_PROVIDER": "ollama", "LLM_MODEL": "qwen"}, "anthropic/claude-sonnet-4-6"),
        ("openai/x", {"LLM_PROVIDER": "nonsense"}, "openai/x"),
    ],
)
def test_what_a_name_leaves_out_comes_from_variables_and_defaults(text, variables, expected, setenv):
    setenv(**variables)
    assert str(Model.of(text)) == expected


def test_options_may_be_text_as_in_a_policys_name():
    model = Model.of("openai", max_tokens="900", input_price="3", output_price="15", cache="true")
    assert (model.max_tokens, model.cache, model.cost(1_000_000, 100_000)) == (900, True, 4.5)
    assert {pickle.loads(pickle.dumps(model))} == {model}


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("antropic/claude", {}, "Did you mean 'anthropic'"),
        ("openai", {"max_token": 5}, "Did you mean 'max_tokens'"),
        ("openai", {"max_tokens": "0"}, "max_tokens"),
        ("openai", {"temperature": "nan"}, "temperature"),
        ("openai", {"input_price": 3}, "both input_price and output_price"),
        ("openai", {"base_url": "127.0.0.1:8080"}, "http or https"),
        ("openai", {"base_url": "http://127.0.0.1:port"}, "http or https"),
        ("openai", {"base_url": f"http://me:{SECRET}@127.0.0.1"}, "password"),
        ("openai", {"base_url": f"http://127.0.0.1/?key={SECRET}"}, "query"),
        ("openai", {"key_variable": SECRET}, "never the key itself"),
    ],
)
def test_a_bad_name_or_option_is_named_and_no_secret_is_repeated(text, options, named):
    with pytest.raises(ConfigError, match=named) as raised:
        Model.of(text, **options)
    assert SECRET not in str(raised.value)


def test_a_misspelt_provider_variable_is_named(setenv):
    setenv(LLM_PROVIDER="opnai")
    with pytest.raises(ConfigError, match=r"LLM_PROVIDER.*'openai'"):
        Model.of()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_the_env_file_is_read_however_it_was_saved_and_yields_to_the_environment(encoding, tmp_path, setenv):
    text = f'LLM_PROVIDER=gemini\r\n# a remark\r\nexport GOOGLE_API_KEY = "{SECRET}"\r\n'
    (tmp_path / ".env").write_bytes(text.encode(encoding))
    assert endpoint_of(Model.of()).key == SECRET
    setenv(GEMINI_API_KEY="from-the-shell")
    assert endpoint_of(Model.of()).key == "from-the-shell"


def test_the_nearest_env_file_above_the_working_folder_counts(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("LLM_PROVIDER=ollama\n")
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path / "runs")
    monkeypatch.delenv("EVALECO_ENV_FILE")
    assert Model.of().vendor == "ollama"


@pytest.mark.parametrize(
    ("vendor", "named"),
    [
        ("anthropic", "ANTHROPIC_API_KEY"),
        ("openai", "OPENAI_API_KEY"),
        ("gemini", "GEMINI_API_KEY or GOOGLE_API_KEY"),
        ("compatible", "--base-url"),
    ],
)
def test_what_is_missing_is_named_beforehand_unless_nothing_will_be_sent(vendor, named, setenv):
    setenv(OPENAI_API_KEY=" ")
    with pytest.raises(ConfigError, match=named):
        Calls().require_ready(Model.of(vendor))
    Calls(offline=True).require_ready(Model.of(vendor))
    Calls(dry_run=True).require_ready(Model.of(vendor))


def test_a_missing_extra_gives_the_line_that_installs_it(scripted, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(MissingExtraError, match=r"pip install.*llm"):
        Calls(base_url=scripted.url).require_ready(GPT)


@pytest.mark.slow
def test_making_a_policy_and_a_dry_run_load_no_sdk():
    code = (
        "import sys, llm_policies; from llm_policies.services import *; llm_policies.LLMPolicy()\n"
        "Calls(dry_run=True).ask(Model.of(), Request('', (), {}), Asker('a', 0, 0, 0, ''))\n"
        "assert not {'anthropic', 'openai', 'httpx2', 'opentelemetry'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_vendors_key_is_bound_to_the_vendors_address(setenv):
    setenv(OPENAI_API_KEY=SECRET, ANTHROPIC_API_KEY="another", LLM_API_KEY="a-servers")
    assert (endpoint_of(GPT).url, endpoint_of(GPT).key) == ("https://api.openai.com/v1", SECRET)
    assert endpoint_of(CLAUDE, "https://api.anthropic.com/v1").key == "another"
    assert endpoint_of(GPT, "http://api.openai.com/v1").key == "a-servers"
    assert endpoint_of(Model.of("ollama")).key == NO_KEY
    assert SECRET not in repr(endpoint_of(GPT))


@pytest.mark.parametrize("vendor", ["anthropic", "openai", "gemini", "ollama", "compatible"])
def test_nothing_of_a_vendors_account_goes_to_a_base_url(vendor, scripted, setenv):
    keys = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENAI_API_KEY OPENAI_ADMIN_KEY GEMINI_API_KEY"
    headers = f"Authorization: Bearer {SECRET}\nX-Gateway: {SECRET}"
    setenv(**dict.fromkeys([*keys.split(), "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"], SECRET))
    setenv(ANTHROPIC_CUSTOM_HEADERS=headers, OPENAI_CUSTOM_HEADERS=headers)
    with Calls(base_url=scripted.url) as calls:
        assert ask(calls, Model.of(vendor)).ending == "finished"
    assert SECRET not in repr(scripted.requests)


def test_gemini_gets_nothing_of_the_openai_account_whose_sdk_it_borrows(scripted, setenv, monkeypatch):
    monkeypatch.setitem(VENDORS, "gemini", VENDORS["gemini"]._replace(url=f"{scripted.url}/v1"))
    setenv(GOOGLE_API_KEY="for-google", OPENAI_ORG_ID=SECRET, OPENAI_CUSTOM_HEADERS=f"X-Gateway: {SECRET}")
    with Calls() as calls:
        ask(calls, Model.of("gemini"))
    assert scripted.requests[0].key == "for-google" and SECRET not in repr(scripted.requests)


@pytest.mark.parametrize(("model", "header"), [(CLAUDE, "x-api-key"), (GPT, "authorization")], ids=str)
def test_the_environments_headers_go_to_no_address_from_a_file(model, header, scripted, tmp_path, setenv):
    vendor = model.vendor.upper()
    address = {f"{vendor}_BASE_URL": scripted.url, f"{vendor}_API_KEY": "beside-it"}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in address.items()))
    setenv(**{f"{vendor}_CUSTOM_HEADERS": f"X-Gateway: {SECRET}"})
    ask(Calls(), model)
    assert scripted.requests[0].headers[header].endswith("beside-it")
    assert SECRET not in repr(scripted.requests)
    setenv(**address)
    ask(Calls(), model)
    assert scripted.requests[1].headers["x-gateway"] == SECRET


def test_each_server_gets_only_the_key_that_was_named_for_it(scripted, setenv):
    setenv(LLM_API_KEY="for-the-job", LAB_KEY="for-the-lab")
    with Scripted() as other, Calls(base_url=scripted.url) as calls:
        ask(calls, GPT)
        ask(calls, GPT.replace(base_url=other.url))
        ask(calls, GPT.replace(base_url=other.url, key_variable="LAB_KEY"))
        with pytest.raises(ConfigError, match="UNSET_KEY"):
            ask(calls, GPT.replace(base_url=other.url, key_variable="UNSET_KEY"))
    assert [each.key for each in scripted.requests + other.requests] == ["for-the-job", NO_KEY, "for-the-lab"]


@pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)
def test_a_key_follows_a_vendors_url_variable_only_if_set_beside_it(model, scripted, tmp_path, setenv):
    url_variable, key_variable = (f"{model.vendor.upper()}_{name}" for name in ("BASE_URL", "API_KEY"))
    (tmp_path / ".env").write_text(f"{url_variable}={scripted.url}\n")
    with pytest.raises(ConfigError, match=f"needs a key: set {key_variable}"):
        ask(Calls(), model)
    setenv(**{key_variable: SECRET})
    with pytest.raises(ConfigError, match="set both in one place"):
        ask(Calls(), model)
    (tmp_path / ".env").write_text(f"{url_variable}={scripted.url}\n{key_variable}=${{{key_variable}}}\n")
    ask(Calls(), model)
    assert SECRET not in repr(scripted.requests)
    setenv(**{url_variable: scripted.url})
    ask(Calls(), model)
    assert scripted.requests[-1].key == SECRET


@pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)
def test_neither_a_redirect_nor_a_proxy_draws_a_local_request_away(model, scripted, setenv):
    with Scripted() as other:
        setenv(http_proxy=other.url, HTTP_PROXY=other.url, no_proxy="", NO_PROXY="")
        scripted.queue(Fault(307, headers={"Location": f"{other.url}/v1/messages"}))
        with pytest.raises(FatalCallError, match="redirects"), Calls(base_url=scripted.url) as calls:
            ask(calls, model)
    assert (len(scripted.requests), other.requests) == (1, [])


@pytest.mark.parametrize("model", [CLAUDE, GPT], ids=str)
def test_a_key_that_a_server_echoes_reaches_no_file_log_or_error(model, scripted, tmp_path, setenv, caplog):
    caplog.set_level(logging.DEBUG)
    setenv(LLM_API_KEY=SECRET)
    echo = f"You sent {SECRET}."
    scripted.queue(Fault(500, echo), Fault(200, body=echo.encode()), echo, Fault(401, echo))
    with Calls(tmp_path / "calls.jsonl", base_url=scripted.url, retries=AT_ONCE) as calls:
        assert ask(calls, model).text == "You sent [key]."
        with pytest.raises(FatalCallError, match=r"You sent \[key\].*\n.*LLM_API_KEY") as raised:
            ask(calls, model, round=2)
    assert scripted.requests[0].key == SECRET and caplog.records
    written = (tmp_path / "calls.jsonl").read_text()
    assert SECRET not in written + caplog.text + "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("key", [f"{SECRET}\nmore", f"“{SECRET}”", f"Bearer {SECRET}"])
def test_a_badly_pasted_key_is_named_and_not_shown(key, scripted, setenv):
    setenv(LLM_API_KEY=key)
    with pytest.raises(ConfigError, match="LLM_API_KEY") as raised:
        Calls(base_url=scripted.url).require_ready(GPT)
    assert SECRET not in str(raised.value)
