"""Taking the secrets out of a backup's copy of a home, and putting them back. What lacks one says so."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from hermes.alerts import LEFT_OUT as ALERT_LEFT_OUT
from hermes.alerts import Alerts
from hermes.alerts.definitions import Alert, new_secret, read_alert
from hermes.alerts.state import Notice
from hermes.errors import UsageError
from hermes.fetching.redaction import redact, secrets_in
from hermes.ports.backend import Backend
from hermes.ports.store.records import Records
from hermes.settings import FILE_NAME, Settings
from hermes.sources import LEFT_OUT, Health, Position, SavedSources, Source

FOLDER = "secrets"

_SECRET_SETTING = re.compile(r"_(password|key|token|secret)$")


class _SourceSecrets(msgspec.Struct):
    source: Source
    stand_in: Source
    position: dict[str, msgspec.Raw]
    """The entries that repeat a token of its address."""


class Secrets(msgspec.Struct):
    """All that was taken out."""

    settings: bytes | None = None
    files: dict[str, bytes] = {}
    sources: list[_SourceSecrets] = []
    alerts: list[dict[str, Any]] = []
    """As they are stored, in any format."""
    outbox: dict[str, Notice] = {}


def take_out(home: Path, copy: Backend) -> Secrets:
    """Change the copy's store, and give it settings, so that neither holds a secret."""
    files = {file.name: file.read_bytes() for file in (home / FOLDER).glob("*") if file.is_file()}
    taken = Secrets(files=files)
    _take_settings(home / FILE_NAME, copy, taken)
    for source in SavedSources(copy.store).all():
        _take_source(source, copy, taken)
    alerts = Alerts(copy)
    for alert in alerts.all():
        _take_alert(alert, alerts, taken)
    return taken


def put_back(taken: Secrets, copy: Backend) -> None:
    """Undo ``take_out``."""
    if taken.settings is not None:
        _write_private(copy.path(FILE_NAME), taken.settings)
    _settings_left_out(copy).remove(FILE_NAME)
    for name, content in taken.files.items():
        _write_private(copy.path(FOLDER) / Path(name).name, content)
    saved, alerts = SavedSources(copy.store), Alerts(copy)
    for each in taken.sources:
        if each.stand_in.id != each.source.id:
            saved.remove(each.stand_in)
        saved.health.remove(each.source.id)
        saved.add([each.source])
        Position(copy.store, each.source).save(each.position)
    for alert in map(read_alert, taken.alerts):
        alerts.save(alert)
        alerts.left_out.remove(alert.id)
    alerts.outbox.put_many(taken.outbox)


def still_lacking(backend: Backend, settings: Settings) -> list[str]:
    """A sentence for each setting, source and alert whose secret a backup left out, and nobody has given again."""
    unset = [
        f"The setting {name} lacks its secret, which was left out of the backup. "
        f"Give it again in {FILE_NAME}, or as HERMES_{name.upper()}."
        for name in _settings_left_out(backend).get(FILE_NAME) or ()
        if "***" in str(getattr(settings, name, None) or "***")
    ]
    sources = [
        f"The source {source.label} cannot be followed: {LEFT_OUT[source.secret]}."
        for source in SavedSources(backend.store).all()
        if source.secret in LEFT_OUT
    ]
    return unset + sources + [f"The alert {key}: {advice}" for key, advice in Alerts(backend).left_out.items()]


def _take_settings(file: Path, copy: Backend, taken: Secrets) -> None:
    """Comments go too, since that is where an old password often stays."""
    if not file.is_file():
        return
    taken.settings = file.read_bytes()
    try:
        table = tomllib.loads(taken.settings.decode("utf-8-sig"))
    except ValueError as error:
        raise UsageError(f"No backup was made. {file}: {error}") from None
    lines, lacking = [], set(_settings_left_out(copy).get(FILE_NAME) or ())
    for name, value in table.items():
        shown = None if _SECRET_SETTING.search(name) else _masked(name, value)
        if shown != value:
            lacking.add(name)
            lines.append(f"# The secret of {name} was left out of the backup. Give it again here.")
        if shown is not None:
            lines.append(f"{name} = {json.dumps(shown, ensure_ascii=False, default=str)}")
    _write_private(copy.path(FILE_NAME), "".join(f"{line}\n" for line in lines).encode())
    _settings_left_out(copy).put(FILE_NAME, sorted(lacking))


def _masked(name: str, value: object) -> object:
    """An address keeps its host. Left out whole, a proxy would be bypassed, and an index replaced by the home's."""
    if not isinstance(value, str):
        return value
    if name in ("proxy", "elasticsearch"):  # They need no scheme.
        value = re.sub(r"(^|,)[^,/]*@", r"\1***@", value)
    return redact(value, endpoint=True) if "://" in value else value


def _take_source(source: Source, copy: Backend, taken: Secrets) -> None:
    saved, position = SavedSources(copy.store), Position(copy.store, source)
    target = redact(source.target, endpoint=True)
    options = {name: redact(value, endpoint=True) for name, value in source.options.items()}
    repeating: dict[str, msgspec.Raw] = {}
    if source.secret in LEFT_OUT:
        return
    if (target, options) != (source.target, source.options):
        # An id is a hash of the address, and two addresses may differ only in their tokens.
        stand_in = replace(source, target=f"{target}#{source.id}", options=options, secret="left-out:address")
        tokens, entries = secrets_in(source.target, endpoint=True), dict(position.items("", msgspec.Raw))
        repeating = {
            key: value
            for key, value in entries.items()
            if any(token in key or token.encode() in bytes(value) for token in tokens)
        }
        saved.remove(source)
        position.save(entries | dict.fromkeys(repeating))  # Adding the source again goes on from here.
        _mask_letters(copy, tokens)
    elif source.secret and source.secret.endswith(f"/{FOLDER}/{source.id}"):
        stand_in = replace(source, secret="left-out:password")
    else:
        return
    saved.add([stand_in])
    saved.health.put(stand_in.id, Health(failures=1, error=LEFT_OUT[str(stand_in.secret)]))
    taken.sources.append(_SourceSecrets(source, stand_in, repeating))


def _mask_letters(copy: Backend, tokens: dict[str, str]) -> None:
    """A dead letter names the address that its item came from."""
    for cell in copy.store.scan("letters"):
        value = cell.value
        for token, masked in tokens.items():
            value = value.replace(token.encode(), masked.encode())
        if value != cell.value:
            copy.store.put("letters", [cell._replace(value=value)])


def _take_alert(alert: Alert, alerts: Alerts, taken: Secrets) -> None:
    kinds = {channel.kind for channel in alert.channels}
    if not (advice := [sentence for kind, sentence in ALERT_LEFT_OUT.items() if kind in kinds]):
        return  # The secret of a mail's channel opens nothing.
    for key, channel in alert.sending.items():
        if channel.kind == "webhook":
            taken.outbox |= alerts.empty_channel(key)  # Its troubles go too, as a cause may quote the address.
    kept = [replace(channel, secret=new_secret()) for channel in alert.channels if channel.kind != "webhook"]
    # With no channel left, one that names no collection would cover them all.
    collections = alert.collections if alert.owner else alerts.covers(alert) or []
    alerts.save(replace(alert, channels=kept, collections=collections))
    alerts.left_out.put(alert.id, " ".join(advice))
    taken.alerts.append(msgspec.to_builtins(alert))


def _settings_left_out(backend: Backend) -> Records[list[str]]:
    return Records(backend.store, "settings-left-out", list[str])


def _write_private(file: Path, content: bytes) -> None:
    file.parent.mkdir(mode=0o700, exist_ok=True)
    file.touch(0o600)
    file.write_bytes(content)
