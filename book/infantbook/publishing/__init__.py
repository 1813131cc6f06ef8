"""The Sphinx extension that builds the book: it runs the chapters through papermill, and finishes their pages."""

from sphinx.application import Sphinx

from infantbook.publishing import build, reference, site


def setup(app: Sphinx) -> dict[str, bool]:
    for part in (build, site, reference):
        part.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
