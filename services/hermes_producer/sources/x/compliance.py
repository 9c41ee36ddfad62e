"""Learning of deletions and edits, which neither search nor stream tells of: X checks the kept ids in a batch job."""

import time
from dataclasses import replace

import msgspec

from hermes.batching import batches
from hermes.errors import HermesError
from hermes.fetching.errors import FetchError
from hermes.fetching.exchange import Request
from hermes.sources import Checkpoint, Steps
from hermes_producer.sources.answers import parsed
from hermes_producer.sources.kept_posts import apply_changes, kept_posts
from hermes_producer.sources.x.api import Answer, Api

# X's policy allows a day.
_BETWEEN_JOBS = 12 * 3600
_AFTER_FAILURE = 1800
_WHILE_RUNNING = 30
_LOOKUP = 100


class _Check(msgspec.Struct):
    due: float = 0
    job: str | None = None
    failure: str | None = None


class _Job(msgspec.Struct):
    id: str
    status: str = ""
    upload_url: str = ""
    download_url: str = ""


class _Verdict(msgspec.Struct):
    id: str | None = None
    action: str | None = None
    reason: str | None = None


def follow_deletions(api: Api) -> Steps:
    """Take the next step of the check if one is due. A failure here does not stop new posts from being read."""
    check = api.visit.position.get("check", _Check) or _Check()
    if time.time() >= check.due:
        try:
            if check.job is None:
                check = _start(api)
            elif (job := _job(api.call(f"compliance/jobs/{check.job}"))).status == "complete":
                yield from _apply(api, job)
                check = _Check(time.time() + _BETWEEN_JOBS)
            elif job.status in ("created", "in_progress"):
                check = _Check(time.time() + _WHILE_RUNNING, job.id)
            else:
                raise FetchError(f"X's job ended as {job.status!r}")
        except HermesError as error:
            check = _Check(time.time() + _AFTER_FAILURE, failure=f"deletions and edits could not be checked: {error}")
        if check.due:
            yield Checkpoint({"check": check})
    if check.failure:
        api.visit.warn(check.failure)


def _start(api: Api) -> _Check:
    ids = "\n".join(kept.source_id for _, kept in kept_posts(api.visit))
    if not ids:
        return _Check()
    job = _job(api.call("compliance/jobs", {"type": "tweets", "name": f"hermes-{api.visit.source.id}"}))
    headers = {"Content-Type": "text/plain"}
    api.send(replace(_link(api, job.upload_url), method="PUT", headers=headers, body=ids.encode()))
    return _Check(time.time() + min(_WHILE_RUNNING, api.visit.source.every or _WHILE_RUNNING), job.id)


def _apply(api: Api, job: _Job) -> Steps:
    lines = api.send(_link(api, job.download_url)).body.splitlines()
    verdicts = [parsed(line, _Verdict) for line in lines if line.strip()]
    gone = {verdict.id for verdict in verdicts if verdict.action == "delete" and verdict.reason != "scrub_geo"}
    deleted = [(name, None) for name, kept in kept_posts(api.visit) if kept.source_id in gone]
    if deleted:
        yield from apply_changes(api.visit, deleted, {})
    edited = [verdict.id for verdict in verdicts if verdict.action == "rehydrate" and verdict.id]
    for ids in batches(edited, _LOOKUP):
        answer = _look_up(api, ids)
        yield from api.deliver([answer], {})
        if later := _later_versions(answer):
            yield from api.deliver([_look_up(api, later)], {})


def _look_up(api: Api, ids: list[str]) -> Answer:
    return api.buy("tweets", {"ids": ",".join(ids)}, api.budget.affordable(len(ids), len(ids)))


def _later_versions(answer: Answer) -> list[str]:
    """Asked for an edited post, X may give that very version, and only list the later ones."""
    latest = ((tweet.get("id"), (tweet.get("edit_history_tweet_ids") or [None])[-1]) for tweet in answer.records)
    return [str(last) for own, last in latest if last and last != own]


def _job(answer: Answer) -> _Job:
    return parsed(msgspec.json.encode(answer.data), _Job)


def _link(api: Api, url: str) -> Request:
    """The token goes along only if the link leads back to X's API."""
    return replace(api.request(""), url=url)
