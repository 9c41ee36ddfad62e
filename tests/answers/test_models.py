"""Fetching, converting and opening the models."""

import json
import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import platformdirs
import pytest

from hermes.access.users import User
from hermes.ports.backend import Backend
from hermes.process.inference import open_session
from hermes.settings import Settings
from hermes_answers.models import loading
from hermes_answers.models.catalogue import GRAPH, MODELS, MULTILINGUAL_RANKER, RANKER, READER, TOKENIZER, WEIGHTS
from hermes_answers.models.converting import convert
from hermes_ops.answers import AnswerOps
from hermes_ops.context import Context
from tests.answers.checkpoints import computed, write_checkpoint
from tests.answers.test_answers import BUYER, report
from tests.browser.running import eventually
from tests.documents import shelve


class Hub:
    """It stands in for the hub's client."""

    def __init__(self, folder):
        self.folder, self.asked, self.is_open, self.error = folder, [], threading.Event(), None
        self.is_open.set()
        for model in MODELS:
            write_checkpoint(model, folder / model.name / model.revision)

    def download(self, name, file, revision, local_dir):
        """As the client does, it keeps a file that it has."""
        self.asked.append(name)
        assert self.is_open.wait(60)
        if self.error:
            raise self.error
        local_dir.mkdir(exist_ok=True)
        if not (local_dir / file).exists():
            shutil.copyfile(self.folder / name / revision / file, local_dir / file)


@pytest.fixture
def hub(tmp_path, monkeypatch, backend):
    made = Hub(tmp_path / "hub")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", made.download)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.delenv("HERMES_ANSWER_MODELS")
    shelve(backend, [report("a", "Norvik bought the harbour shipyard.")])
    return made


def asked(hermes):
    result = hermes("ask", BUYER, "--json")
    return json.loads(result.stdout), result.stderr


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
def test_a_converted_model_computes_what_its_checkpoint_does(model, tmp_path):
    tensors = write_checkpoint(model, hub := tmp_path / "hub")
    convert(hub / "config.json", hub / "model.safetensors", tmp_path)
    session, chance = open_session(tmp_path / GRAPH), np.random.default_rng(1)
    inputs = [(chance.integers(9, size=length), np.arange(length) * 2 // length) for length in range(2, 40)]
    given = np.concatenate([session.run(None, {"ids": [ids], "types": [types]})[0][0] for ids, types in inputs])
    exact = np.concatenate([computed(model, tensors, ids, types) for ids, types in inputs])
    assert np.abs(given - exact).mean() < 0.1 * exact.std(axis=0).min()


def test_the_first_question_fetches_what_it_needs_and_says_so(hub, hermes):
    found, told = asked(hermes)
    assert (found["notes"], "420 MB" in told, set(hub.asked)) == ([], True, {RANKER.name, READER.name})
    hub.asked.clear()
    assert (asked(hermes)[1], hub.asked) == ("", [])


def test_a_folder_is_filled_only_on_request_and_can_be_copied(hub, hermes, monkeypatch, tmp_path):
    monkeypatch.setenv("HERMES_ANSWER_MODELS", str(tmp_path / "open"))
    assert ("hermes ask --fetch" in asked(hermes)[1], hub.asked) == (True, [])
    folder = Path(hermes("ask", "--fetch").stdout.strip())
    assert set(hub.asked) == {model.name for model in MODELS}
    assert len({path.stat().st_mode for path in folder.glob("*/*")}) == 1  # So whoever may read one may read all.
    monkeypatch.setenv("HERMES_ANSWER_MODELS", str(shutil.move(folder, tmp_path / "closed")))
    shutil.rmtree(hub.folder)
    assert asked(hermes)[0]["notes"] == []


def test_a_hub_that_cannot_be_reached_is_tried_once_and_passages_are_given(hub, hermes, monkeypatch):
    hub.error = OSError("No route to the hub")
    for _ in range(2):
        found, told = asked(hermes)
        assert (len(found["passages"]), "No route to the hub" in told, len(hub.asked)) == (1, True, 1)
    assert "could not be fetched" in hermes("ask", "--fetch", status=1).stderr
    hub.error = None
    monkeypatch.setattr(loading, "_RETRY_SECONDS", 0)
    assert asked(hermes)[0]["notes"] == []


def test_one_missing_model_does_not_set_off_the_download_of_another(hub, hermes, backend):
    shelve(backend, [report("de", "Auch Tarnwick kaufte eine Werft.", language="de")])
    hub.error = OSError("No route to the hub")
    found = json.loads(hermes("ask", "Who bought the shipyard from Tarnwick?", "--json").stdout)
    assert ([each["document"] for each in found["passages"]], hub.asked) == (["a", "de"], [RANKER.name])


def test_a_download_that_is_damaged_leaves_nothing_and_is_made_again(hub, hermes, tmp_path, monkeypatch):
    checkpoint = hub.folder / RANKER.name / RANKER.revision / "model.safetensors"
    checkpoint.write_bytes((whole := checkpoint.read_bytes())[:-9])
    assert "could not be fetched" in asked(hermes)[1]
    assert [path for path in (tmp_path / "cache").glob("*/*") if path.is_dir()] == []
    checkpoint.write_bytes(whole)
    monkeypatch.setattr(loading, "_RETRY_SECONDS", 0)
    assert asked(hermes)[0]["notes"] == []


def test_nothing_stays_of_a_download_or_of_a_conversion_that_was_killed(hub, hermes, tmp_path):
    folder = tmp_path / "cache" / "answer-models"
    (left := folder / f"{RANKER.folder(Settings()).name}.partial" / "converted").mkdir(parents=True)
    (left / WEIGHTS).write_bytes(b"torn")
    assert asked(hermes)[0]["notes"] == []
    assert {path.name for path in folder.glob("*/*")} == {GRAPH, WEIGHTS, TOKENIZER}


def test_a_cache_that_cannot_be_opened_still_gives_passages(hub, hermes, tmp_path):
    (tmp_path / "cache").write_text("A file is in the way.")
    found, told = asked(hermes)
    assert (len(found["passages"]), "could not be fetched" in told) == (1, True)


def test_only_the_passages_that_lacked_their_model_are_said_to_be_unread(backend, settings, models, ask):
    shutil.rmtree(MULTILINGUAL_RANKER.folder(settings))
    shelve(backend, [report("a", "Zorvex is a firm."), report("b", "Zorvex kaufte die Werft.", language="de")])
    assert ask("Who bought Zorvex?").notes[0].startswith("Passages in other languages were found by their words")


def test_a_request_does_not_wait_for_a_download(hub, settings):
    hub.is_open.clear()
    with Backend(replace(settings, answer_models=None)) as backend:
        ask = AnswerOps(Context(backend, User(name="ana"), "192.0.2.1")).ask
        for _ in range(2):
            found = ask(BUYER)
            assert (len(found.passages), "Ask again in a few minutes" in found.notes[0]) == (1, True)
        hub.is_open.set()
        eventually(lambda: not ask(BUYER).notes)
    assert hub.asked.count(RANKER.name) == 3  # One download, of three files.


def test_a_damaged_model_is_named(backend, settings, models, ask):
    shelve(backend, [report("a", "Norvik bought the harbour shipyard.")])
    (READER.folder(settings) / GRAPH).write_bytes(b"torn")
    found = ask(BUYER)
    assert (len(found.passages), f"{READER.folder(settings)} is damaged" in found.notes[0]) == (1, True)


@pytest.mark.servers
def test_the_real_models_answer_from_the_sample(hermes, spawn, home):
    def run(*arguments):
        online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}
        process = spawn("--home", home / "demo", "ask", *arguments, env=online, stdin=None)
        out, told = process.communicate(timeout=1800)
        assert process.returncode == 0, told
        return out

    hermes("demo", "--no-web")
    run("--fetch")
    expected = {
        "Who is buying Tessaro Ports?": "Norvane Shipping",
        "How much was Quillon Bank fined?": "€48 million",
        "Who founded Quillon Bank?": None,
        "When was Tessaro Ports hacked?": None,
        "Wie viel Strafe muss die Quillon Bank zahlen?": "48 Millionen Euro",
    }
    assert not json.loads(run("How much was Norvane Shipping fined?", "--json"))["is_sure"]
    Path("rows").write_text("\n".join(json.dumps({"question": each}) for each in expected))
    found = map(json.loads, run("--file", "rows", "--json").splitlines())
    assert {each["question"]: each["answer"] for each in found} == expected
