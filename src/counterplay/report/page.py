"""What every page shares: one template engine, which escapes all text."""

from functools import cache

import jinja2

from counterplay.report import charts
from counterplay.text import percent


def render(template: str, **values: object) -> str:
    """Fill a template that extends `page.html`."""
    return templates().get_template(template).render(values)


@cache
def templates() -> jinja2.Environment:
    """The environment that knows the pages' templates and filters."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("counterplay.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "thousands": "{:,}".format}
    environment.globals |= {"Mark": charts.Mark}
    return environment
