"""Polling X's search of the last seven days."""

from datetime import UTC, datetime, timedelta

import msgspec

from hermes.fetching.errors import FetchError
from hermes.sources import Checkpoint, Steps
from hermes_producer.following.visit import Visit
from hermes_producer.sources.x.api import Api
from hermes_producer.sources.x.compliance import follow_deletions

_SMALLEST_PAGE = 10
_LARGEST_PAGE = 100
_FIRST_REACH = timedelta(days=1)
_FURTHEST_REACH = timedelta(days=7, minutes=-10)


class Mark(msgspec.Struct):
    """Pages run from newest to oldest, so ``since_id`` moves on only after the last of them."""

    since_id: str | None = None
    start_time: datetime | None = None
    """Where to start while there is no ``since_id``."""
    next_token: str | None = None
    newest_id: str | None = None


def follow_search(visit: Visit) -> Steps:
    api = Api(visit)
    yield from follow_deletions(api)
    yield from search(api, visit.position.get("mark", Mark) or Mark(start_time=datetime.now(UTC) - _FIRST_REACH))


def search(api: Api, mark: Mark) -> Steps:
    """Deliver every post after the mark, which is moved along. A restart goes on from the page that was reached."""
    while True:
        size = api.budget.affordable(_SMALLEST_PAGE, _LARGEST_PAGE)
        try:
            page = api.buy("tweets/search/recent", _query(api, mark, size), size).checked()
        except FetchError as error:
            if error.status != 400 or not _step_back(api, mark, str(error)):
                raise
            yield Checkpoint({"mark": mark})
            continue
        mark.newest_id, mark.next_token = mark.newest_id or page.meta.newest_id, page.meta.next_token
        if mark.next_token is None:
            mark.since_id, mark.newest_id = mark.newest_id or mark.since_id, None
        yield from api.deliver([page], {"mark": mark})
        if mark.next_token is None:
            return


def _query(api: Api, mark: Mark, size: int) -> dict[str, object]:
    query = {"query": api.visit.source.target, "max_results": size, "next_token": mark.next_token}
    if mark.since_id:
        query["since_id"] = mark.since_id
    else:
        furthest = datetime.now(UTC) - _FURTHEST_REACH
        query["start_time"] = f"{max(mark.start_time or furthest, furthest):%Y-%m-%dT%H:%M:%SZ}"
    return {name: value for name, value in query.items() if value}


def _step_back(api: Api, mark: Mark, complaint: str) -> bool:
    """Drop whatever part of the mark has expired. False if the mark is not at fault."""
    if mark.since_id and "since_id" in complaint:
        api.visit.warn(
            "X searches only the last seven days, so any posts between the last one read and those are missed"
        )
        mark.since_id = mark.start_time = None
    elif not (mark.next_token and "token" in complaint):
        return False
    mark.next_token = mark.newest_id = None
    return True
