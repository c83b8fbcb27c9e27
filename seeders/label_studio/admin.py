"""Reaching a server with the token of the account that goldseed acts for."""

from __future__ import annotations

from goldseed.gold.errors import InputError, UnreachableError
from goldseed.seeders.label_studio.server import LocalLabelStudio, admin_token
from goldseed.seeders.label_studio.session import LabelStudioClient, LoginRefusedError
from goldseed.seeders.remote import token_in

_WHERE_TOKENS_ARE = "Set LABEL_STUDIO_API_KEY to a personal or legacy token from its Account & Settings page."


def enter_own(url: str) -> LabelStudioClient:
    """The user's own server."""
    if (token := token_in("LABEL_STUDIO_API_KEY")) is None:
        raise InputError(f"there is no token for the Label Studio at {url}", _WHERE_TOKENS_ARE)
    return _enter(url, token, _WHERE_TOKENS_ARE)


def enter_local(server: LocalLabelStudio) -> LabelStudioClient:
    """It is started if need be."""
    mend = (
        f"It was set up with another GOLDSEED_SECRET. Restore that, or `seed stop` and delete {server.home}."
    )
    return _enter(server.ensure().url, admin_token(), mend)


def _enter(url: str, token: str, mend: str) -> LabelStudioClient:
    try:
        session = LabelStudioClient(url, token)
        session.whoami()
    except LoginRefusedError as error:
        raise UnreachableError(f"Label Studio at {url} refused the token{error.detail}", mend) from error
    return session
