"""Keeping the secrets in addresses out of what people read."""

import re

_PASSWORD = re.compile(r"(?<=://)([^/?#\s:]*):[^/?#\s]*@|(?<=http://)[^/?#\s]*@|(?<=https://)[^/?#\s]*@")
_PARAMETER = re.compile(r"(?<=[?&;])([\w.%-]{1,64})=[^&#\s]+")
_SECRET_NAME = re.compile(
    r"key(?!word)|token|secret|pass|pwd|auth(?!or(?!i[sz]))|(?<!de)sig|credential|session|jwt|^code$", re.IGNORECASE
)


def redact(text: str) -> str:
    """Mask the passwords, and the parameters named like secrets, in every address in the text."""
    text = _PASSWORD.sub(lambda found: f"{found[1]}:***@" if found[1] else "***@", text)
    return _PARAMETER.sub(lambda found: f"{found[1]}=***" if _SECRET_NAME.search(found[1]) else found[0], text)


def redact_repeated(link: str, address: str) -> str:
    """Mask only the secret parameters that a link repeats from an address. Its others may be what names its page."""
    own = {found[0] for found in _PARAMETER.finditer(address) if _SECRET_NAME.search(found[1])}
    return _PARAMETER.sub(lambda found: f"{found[1]}=***" if found[0] in own else found[0], link) if own else link
