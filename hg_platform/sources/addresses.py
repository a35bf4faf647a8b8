"""What kind of place an address names, and how to show it without its secrets."""

import re
from importlib import import_module

from hg_platform.errors import InputError
from hg_platform.sources.files import Transport

TRANSPORTS = {"": "folder", "s3": "bucket", "http": "web", "https": "web"}


def scheme_of(address: str) -> str:
    """The scheme in lower case, or nothing for a path."""
    match = re.match(r"([A-Za-z][A-Za-z0-9+.-]*)://", address)
    return match[1].lower() if match else ""


def public_address(address: str) -> str:
    """The address without user, password, query or fragment."""
    if not scheme_of(address):
        return address
    scheme, _, rest = address.partition("://")
    if scheme == "s3" and not re.match(r"[^/]*[:@]", rest):
        return address
    # A password may hold an unescaped `/`, `?`, `#` or `@`; a port is all digits.
    rest = re.sub(r"^(?:[^/?#\[]*:(?!\d+(?:[/?#]|$)).*@|[^/?#]*@)", "", rest)
    return f"{scheme}://{re.split('[?#]', rest)[0]}"


def transport_for(address: str) -> Transport:
    """The module that reaches this address, loaded now so that a folder needs no network library."""
    module = TRANSPORTS.get(scheme_of(address))
    if module is None:
        raise InputError(
            f"Cannot read {public_address(address)}. Give a path, or an s3://, http:// or https:// address."
        )
    return import_module(f"hg_platform.sources.{module}")
