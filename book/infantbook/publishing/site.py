"""Finishing each page: its stamp, its downloads, its scripts, and buttons that lead to the repository."""

import re
import subprocess
from base64 import b64decode
from contextlib import suppress
from html import unescape
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx
from sphinx.config import Config

_DOWNLOAD = re.compile(r'<a download="([^"]+)" href="data:[^;"]+;base64,([^"]*)"')
_PLOTLY_FROM_THE_WEB = re.compile(r'<script[^>]* src="https://cdn\.plot\.ly/[^>]*></script>')
_BINDER = "https://mybinder.org"
_AT_THE_ROOT = "scorecard.csv"


def web_address(remote: str) -> str | None:
    """The public address of a GitHub or GitLab remote, without any user name or token."""
    match = re.fullmatch(r"(?:\w+://)?(?:[^/@]+@)?(git(?:hub|lab)\.com)(?::\d+/|[:/])(.+?/.+?)(?:\.git)?/?", remote)
    return f"https://{match[1]}/{match[2]}" if match else None


def binder_address(address: str, branch: str) -> str:
    """Where Binder opens a repository. It takes a GitLab project's whole path, subgroups too, as one escaped part."""
    host, project = address.removeprefix("https://").split("/", 1)
    repository = f"gh/{project}" if host == "github.com" else f"gl/{quote(project, safe='')}"
    return f"{_BINDER}/v2/{repository}/{quote(branch, safe='')}"


def _git(folder: Path, *arguments: str) -> str:
    with suppress(OSError):  # git is not installed
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True).stdout.strip()
    return ""


def _link_repository(app: Sphinx, config: Config) -> None:
    is_clone = (app.srcdir / ".git").exists()  # not merely a folder inside someone else's
    address = web_address(_git(app.srcdir, "remote", "get-url", "origin")) if is_clone else None
    config.html_theme_options["repository_url"] = address or ""
    if address:
        config.html_theme_options |= {
            "repository_branch": _git(app.srcdir, "branch", "--show-current") or "HEAD",
            "use_repository_button": True,
            "launch_buttons": {"binderhub_url": _BINDER, "notebook_interface": "jupyterlab"},
        }


def _add_styles(_app: Sphinx, config: Config) -> None:
    """The style sheet is in the package, since a report needs it too."""
    config.html_static_path.append(str(files("infantbook.pages") / "book.css"))


def _link_binder(app: Sphinx, _page: str, _template: str, context: dict[str, Any], _doctree: object) -> None:
    """The theme takes a GitLab subgroup for part of the host's name, so its link is replaced."""
    options = app.config.html_theme_options
    for group in context["header_buttons"]:
        for button in group.get("buttons", [group]):
            if button.get("url", "").startswith(_BINDER):
                notebook = button["url"].rpartition("?")[2]
                button["url"] = f"{binder_address(options['repository_url'], options['repository_branch'])}?{notebook}"


def _finish(app: Sphinx, page: str, _template: str, context: dict[str, Any], _doctree: object) -> None:
    for scripts in ("script_files", "css_files"):  # Jupyter Book always adds Thebe, which needs a network and a kernel
        context[scripts][:] = [s for s in context[scripts] if "thebe" not in f"{s.filename} {s.attributes}".lower()]
    body = context.get("body", "")
    context["stamp"] = "" if '<p class="stamp' in body else app.config.infantlib_stamp

    def save(link: re.Match[str]) -> str:
        name = Path(unescape(link[1])).name
        target = name if name == _AT_THE_ROOT else f"_downloads/numbers/{page}/{name}"
        # The mark tells Excel that the text is UTF-8; the scorecard is for programs, which do without.
        marked = name.endswith(".csv") and name != _AT_THE_ROOT
        _write(app.outdir / target, b"\xef\xbb\xbf" * marked + b64decode(link[2]))
        return f'<a download="{link[1]}" href="{context["pathto"](quote(target), True)}"'

    body, plots = _PLOTLY_FROM_THE_WEB.subn("", _DOWNLOAD.sub(save, body))
    if plots:
        _write(app.outdir / "_static/plotly.min.js", (files("plotly") / "package_data/plotly.min.js").read_bytes())
        app.add_js_file("plotly.min.js")
    context["body"] = body


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _link_repository)
    app.connect("config-inited", _add_styles)
    app.connect("html-page-context", _finish, priority=400)
    app.connect("html-page-context", _link_binder, priority=600)  # after the theme has made its buttons
