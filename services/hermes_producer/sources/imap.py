"""A mailbox over IMAP: always through TLS, and never changing it."""

import imaplib
import re
import ssl
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import SplitResult, unquote, urlsplit

import msgspec

from hermes.batching import batches
from hermes.errors import BadItemError, HermesError, Unreadable
from hermes.fetching.client import explain_tls
from hermes.fetching.transport import tls_context
from hermes.messages import RawItem
from hermes.sources import Checkpoint, Steps
from hermes_producer.files.mail import mail_item
from hermes_producer.following.visit import Visit

_UID = re.compile(rb"\bUID (\d+)")
_SIZE = re.compile(rb"\bRFC822\.SIZE (\d+)")
_MAILS_A_FETCH = 100


class _Mark(msgspec.Struct):
    """UIDs mean something only for as long as the mailbox keeps its ``UIDVALIDITY``."""

    validity: int
    last_uid: int = 0


def follow_mailbox(visit: Visit) -> Steps:
    address = urlsplit(visit.source.target)
    with _session(address, visit) as imap:
        validity = _examine(imap, unquote(address.path.strip("/")) or "INBOX")
        mark = visit.position.get("mark", _Mark)
        if mark is None or mark.validity != validity:
            mark = _Mark(validity)  # Mail read before keeps its id, so reading it again adds nothing.
        for batch in batches(_sizes_after(imap, mark.last_uid), _MAILS_A_FETCH, lambda mail: mail[1]):
            yield from _mails(imap, dict(batch), visit)
            yield Checkpoint({"mark": _Mark(validity, last_uid=batch[-1][0])})


@contextmanager
def _session(address: SplitResult, visit: Visit) -> Iterator[imaplib.IMAP4]:
    host, timeout, tls = address.hostname or "", visit.settings.fetch_seconds, tls_context(visit.settings.ca_file)
    imap: imaplib.IMAP4 | None = None
    try:
        if address.scheme == "imaps":
            imap = imaplib.IMAP4_SSL(host, address.port or 993, ssl_context=tls, timeout=timeout)
        else:
            imap = imaplib.IMAP4(host, address.port or 143, timeout)
            if "STARTTLS" not in imap.capabilities:
                raise HermesError(f"{host} does not offer TLS, so the password was not sent")
            imap.starttls(tls)
        _log_in(imap, unquote(address.username or ""), visit)
        yield imap
        imap.logout()
    except ssl.SSLError as error:
        raise HermesError(explain_tls(host, error)) from None
    except (imaplib.IMAP4.error, OSError) as error:
        raise HermesError(f"{host}: {error}") from None
    finally:
        if imap:
            with suppress(OSError):
                imap.shutdown()


def _log_in(imap: imaplib.IMAP4, user: str, visit: Visit) -> None:
    secret = visit.source.read_secret() or ""
    try:
        if visit.source.options.get("oauth") == "yes":
            # A refusal comes as a second challenge, which is answered with nothing.
            answers = [b"", f"user={user}\x01auth=Bearer {secret}\x01\x01".encode()]
            imap.authenticate("XOAUTH2", lambda challenge: answers.pop() if answers else None)
        elif "AUTH=PLAIN" in imap.capabilities or not secret.isascii():
            imap.authenticate("PLAIN", lambda challenge: f"\0{user}\0{secret}".encode())
        else:
            imap.login(_quoted(user), secret)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        raise HermesError(f"the server refused the login of {user}: {error}") from None


def _examine(imap: imaplib.IMAP4, mailbox: str) -> int:
    status, answer = imap.select(_quoted(_modified_utf7(mailbox)), readonly=True)
    if status != "OK":
        raise HermesError(f"the mailbox {mailbox} cannot be opened: {_words(answer)}")
    return int(imap.response("UIDVALIDITY")[1][-1] or 0)


def _sizes_after(imap: imaplib.IMAP4, last_uid: int) -> list[tuple[int, int]]:
    """The UID and size of each new mail. ``n:*`` includes the last mail even when its UID is below ``n``."""
    if imap.response("EXISTS")[1][-1] == b"0":
        return []
    lines = [line for line in _fetch(imap, f"{last_uid + 1}:*", "(UID RFC822.SIZE)") if isinstance(line, bytes)]
    sizes = {int(uid[1]): int(size[1]) for line in lines if (uid := _UID.search(line)) and (size := _SIZE.search(line))}
    return sorted((uid, size) for uid, size in sizes.items() if uid > last_uid)


def _mails(imap: imaplib.IMAP4, sizes: dict[int, int], visit: Visit) -> Iterator[RawItem | Unreadable]:
    limit, place = visit.settings.max_item_mb, f"{visit.source.target}/;UID="
    wanted = [uid for uid, size in sizes.items() if size <= limit * 1e6]
    for uid in sorted(sizes.keys() - wanted):
        yield Unreadable(f"{place}{uid}", f"the mail is larger than the limit of {limit} MB (HERMES_MAX_ITEM_MB)")
    parts = _fetch(imap, ",".join(map(str, wanted)), "(UID BODY.PEEK[])") if wanted else []
    for part, after in zip(parts, [*parts[1:], b""], strict=False):
        if isinstance(part, tuple):
            # A server may give the UID before the mail or after it.
            found = _UID.search(part[0]) or _UID.search(after if isinstance(after, bytes) else b"")
            origin = place + (found[1].decode() if found else "")
            try:
                yield mail_item(part[1], origin, visit.intake)
            except BadItemError as error:
                yield Unreadable(origin, str(error), part[1])


def _fetch(imap: imaplib.IMAP4, uids: str, parts: str) -> list[bytes | tuple[bytes, bytes] | None]:
    status, answer = imap.uid("FETCH", uids, parts)
    if status != "OK":
        raise HermesError(f"mail cannot be fetched: {_words(answer)}")
    return answer


def _words(answer: list[bytes | None]) -> str:
    return (answer[-1] or b"").decode(errors="replace")


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _modified_utf7(name: str) -> str:
    """Spell a mailbox's name as RFC 3501 section 5.1.3 has it."""

    def encode(run: re.Match[str]) -> str:
        return f"&{b64encode(run[0].encode('utf-16-be'), b'+,').decode().rstrip('=')}-"

    return re.sub(r"[^ -~]+", encode, name.replace("&", "&-"))
