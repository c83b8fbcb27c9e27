"""The instruction as a page for a browser."""

from __future__ import annotations

import html

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Instruction</title>
<style>
  body {{ font: 15px/1.5 system-ui, sans-serif; max-width: 48em; margin: 1em; overflow-wrap: anywhere }}
  h1 {{ font-size: 1.3em }}
  ol, ul {{ padding-left: 1.4em }}
  code {{ background: #eee }}
  pre {{ white-space: pre-wrap }}
  table {{ border-collapse: collapse }}
  th, td {{ border: 1px solid #ccc; padding: 0.2em 0.5em }}
</style>
{body}
<p><a href="{folder}/" target="_blank">Your files</a></p>
</html>
"""


def instruction_page(markdown: str, folder: str) -> str:
    """`folder` is the address of the solver's files. HTML in the text stays text."""
    from markdown_it import MarkdownIt

    body = MarkdownIt("js-default").disable("image").render(markdown)
    return _PAGE.format(body=body, folder=html.escape(folder))
