"""Settings that display as a table."""

from IPython.display import display

from affectlib.report.tables import Table
from affectlib.settings import Settings as PlainSettings


class Settings(PlainSettings):
    """A section of the settings. ``settings.name`` is a value; the whole displays as a table."""

    def _ipython_display_(self) -> None:
        table = Table(f"Settings: {self._section}", None, None, corner="Setting")
        for name, value, origin in self.describe():
            table[name] = {"Value": value, "Origin": origin}
        display(table)


def settings(section: str) -> Settings:
    """Return one section of the settings. End a cell with it to show each value and its origin."""
    return Settings(section)
