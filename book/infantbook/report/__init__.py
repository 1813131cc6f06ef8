"""A chapter that has been run, as one page that needs no network, with its figures and tables in a folder."""


class ReportError(ValueError):
    """A report that cannot be made. The message is one line."""
