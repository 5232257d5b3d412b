"""What every page shares: one template engine, which escapes all text."""

from functools import cache

import jinja2

from counterplay.report import charts
from counterplay.text import percent


def render(template: str, **values: object) -> str:
    """Fill a template that extends `page.html`."""
    return _templates().get_template(template).render(values)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("counterplay.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "thousands": "{:,}".format}
    templates.globals |= {"Mark": charts.Mark}
    return templates
