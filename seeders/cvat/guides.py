"""Annotation guides, with their pictures."""

from __future__ import annotations

import re
from collections.abc import Mapping
from email.message import Message

from goldseed.gold.formats.cvat.fit_to_platform import relinked
from goldseed.gold.formats.cvat.labels import Json
from goldseed.seeders.cvat.session import CvatClient, RefusedError

_ASSET = re.compile(r"/api/assets/[0-9a-f-]{36}")


def write_guide(author: CvatClient, project: Json, markdown: str, assets: Mapping[str, bytes]) -> None:
    """The text goes last, because saving it deletes every picture that it does not mention."""
    guide = project["guide_id"] or author.post("guides", {"project_id": project["id"], "markdown": ""})["id"]
    links = {}
    for name, content in assets.items():
        links[name] = "/api/assets/" + author.post_file("assets", {"guide_id": guide}, name, content)["uuid"]
    author.patch(f"guides/{guide}", {"markdown": relinked(markdown, lambda link: links.get(link, link))})


def read_guide(admin: CvatClient, guide: int | None) -> tuple[str, dict[str, bytes]]:
    """The Markdown, linking its pictures by file name, and those pictures. A dead link stays as it is."""
    markdown: str = admin.get(f"guides/{guide}")["markdown"] if guide else ""
    assets: dict[str, bytes] = {}
    for link in dict.fromkeys(_ASSET.findall(markdown)):
        try:
            content, headers = admin.download(link)
        except RefusedError as error:
            if error.status != 404:
                raise
            continue
        name = _file_name(headers)
        while name in assets:  # pasted pictures are all called image.png
            name = f"{len(assets) + 1}-{name}"
        assets[name], markdown = content, markdown.replace(link, name)
    return markdown, assets


def _file_name(headers: Mapping[str, str]) -> str:
    # Of the plain and the encoded name, the second is exact and the parser would take the first.
    header, message = headers.get("Content-Disposition", ""), Message()
    message["Content-Disposition"] = re.sub(r'filename="[^"]*"; *(?=filename\*)', "", header)
    return message.get_filename("picture")
