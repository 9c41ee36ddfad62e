"""The operations guard themselves, whatever interface calls them."""

import pytest

from hermes.access.users import User
from hermes.errors import ForbiddenError, NotFoundError
from hermes_ops.answers import AnswerOps
from hermes_ops.context import Context
from hermes_ops.coverage import CoverageOps
from hermes_ops.documents import DocumentOps
from hermes_ops.entities import EntityOps
from hermes_ops.failures import FailureOps
from hermes_ops.maintenance import MaintenanceOps
from hermes_ops.retention import RetentionOps
from hermes_ops.sources import SourceOps
from hermes_ops.users import UserOps
from tests.documents import shelve, tagged

FOR_ADMINS = [
    (DocumentOps, "upload", b"text"),
    (DocumentOps, "push", "notes.txt"),
    (DocumentOps, "delete", "*"),
    (DocumentOps, "delete_one", "a"),
    (DocumentOps, "move", "*", "public"),
    (DocumentOps, "replay", "*"),
    (EntityOps, "block", "Lisbon"),
    (EntityOps, "merge", "Zorvex", "Norvik"),
    (EntityOps, "attach", "Zorvex", "Norvik"),
    (EntityOps, "separate", "Zorvex", "Norvik"),
    (FailureOps, "clear"),
    (FailureOps, "retry"),
    (SourceOps, "add", "https://example.com/feed.xml"),
    (SourceOps, "remove", "any"),
]
FOR_ADMINS_OF_EVERYTHING = [
    (AnswerOps, "fetch_answer_models"),
    (MaintenanceOps, "audit"),
    (MaintenanceOps, "backup", "saved.tar"),
    (MaintenanceOps, "reindex"),
    (RetentionOps, "set", "public", 1),
    (UserOps, "add", "ben"),
    (UserOps, "token", "ana"),
]


@pytest.mark.parametrize(
    ("role", "call"),
    [("reader", call) for call in FOR_ADMINS + FOR_ADMINS_OF_EVERYTHING]
    + [("admin", call) for call in FOR_ADMINS_OF_EVERYTHING],
)
def test_an_operation_refuses_a_lesser_user(backend, role, call):
    group, name, *arguments = call
    with pytest.raises(ForbiddenError):
        getattr(group(Context(backend, User(name="ana", role=role), "192.0.2.1")), name)(*arguments)


def test_reading_keeps_to_the_users_collections(backend):
    story = "0123456789abcdef"
    shelve(backend, [tagged("a", "Open.", story=story), tagged("b", "Hidden.", story=story, collection="private")])
    context = Context(backend, User(name="ana"), "192.0.2.1")
    assert [document.id for document in DocumentOps(context).export()] == ["a"]
    assert [each.documents for query in ("", story) for each in CoverageOps(context).stories(query)] == [1, 1]
    for read in (DocumentOps(context).get, DocumentOps(context).history):
        with pytest.raises(NotFoundError, match="no such document"):
            read("b")
