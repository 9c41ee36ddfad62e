"""Made-up posts in the shapes of each network's API. A higher number is a later post."""

import time

NOW_US = time.time_ns() // 1000 - 3_600_000_000


def _time(number):
    return f"2024-03-05T09:{number // 60:02}:{number % 60:02}.000Z"


def tweet(number, text="The ferry is late", **fields):
    own = {"id": str(number), "text": text, "author_id": "9", "created_at": _time(number)}
    return own | {"edit_history_tweet_ids": [str(number)]} | fields


def status(number, **fields):
    own = {"id": str(number), "uri": f"https://social.test/users/pier/statuses/{number}", "created_at": _time(number)}
    return own | {"content": "<p>The ferry is late</p>", "account": {"acct": "pier"}, "visibility": "public"} | fields


def event(number, text="The ferry is late", operation="create", rkey=None, did="did:plc:pier"):
    commit = {"operation": operation, "collection": "app.bsky.feed.post", "rkey": rkey or str(number)}
    record = {} if operation == "delete" else {"record": {"text": text, "createdAt": _time(number)}}
    return {"did": did, "time_us": NOW_US + number, "kind": "commit", "commit": commit | record}
