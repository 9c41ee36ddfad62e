"""X's filtered stream. What was posted while it was closed is fetched by search."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hermes.fetching.errors import FetchError
from hermes.sources import Checkpoint, Steps
from hermes_producer.following.visit import Visit
from hermes_producer.sources.answers import line_batches, parsed
from hermes_producer.sources.x.api import POST_FIELDS, Answer, Api, explained
from hermes_producer.sources.x.compliance import follow_deletions
from hermes_producer.sources.x.search import Mark, search

_RULES = "tweets/search/stream/rules"
_OUR_TAG = "hermes:"
_SILENCE = 45.0  # X sends a blank line every 20 seconds.
_SEARCH_LAG = timedelta(seconds=30)
_RESERVE = 10


def follow_stream(visit: Visit) -> Steps:
    api = Api(visit)
    yield from follow_deletions(api)
    api.budget.affordable(_RESERVE, _RESERVE)
    tag = _set_rule(api)
    with visit.crawler.client.stream(api.request("tweets/search/stream", POST_FIELDS), _SILENCE) as (response, blocks):
        if response.status != 200:
            explained(replace(response, body=next(blocks, b"")))
        if mark := visit.position.get("mark", Mark):
            yield from search(api, mark)
        else:
            mark = Mark(start_time=datetime.now(UTC) - _SEARCH_LAG)
            yield Checkpoint({"mark": mark})
        for lines in line_batches(blocks):
            yield from _deliver(api, [parsed(line, Answer) for line in lines if line.strip()], tag, mark)
            yield from follow_deletions(api)
            # The stream is closed while there is still enough for the posts that are on their way.
            api.budget.affordable(_RESERVE, _RESERVE)
    raise FetchError("X closed the stream")


def _deliver(api: Api, messages: list[Answer], tag: str, mark: Mark) -> Steps:
    api.charge(messages)
    ours = [each for each in messages if tag in [rule.get("tag") for rule in each.matching_rules or [{"tag": tag}]]]
    ids = [str(tweet.get("id")) for message in ours for tweet in message.records]
    if ids := [key for key in ids if key.isdecimal()]:
        mark.since_id = max(mark.since_id or "0", *ids, key=int)
    yield from api.deliver(ours, {"mark": mark} if ids else {})
    for message in messages:
        message.checked()


def _set_rule(api: Api) -> str:
    """Rules stay with X and are billed, so those that earlier sources of ours left are removed. Others' are kept."""
    source = api.visit.source
    tag = _OUR_TAG + source.id
    rules = api.call(_RULES).records
    if stale := [rule["id"] for rule in rules if str(rule.get("tag")).startswith(_OUR_TAG) and rule["tag"] != tag]:
        api.call(_RULES, {"delete": {"ids": stale}})
    if not any(rule.get("tag") == tag for rule in rules):
        api.call(_RULES, {"add": [{"value": source.target, "tag": tag}]})
    return tag
