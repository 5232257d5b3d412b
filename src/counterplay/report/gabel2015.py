"""The page of `reproduce soccer`."""

from collections.abc import Mapping
from itertools import product

from counterplay.papers import gabel2015
from counterplay.papers.gabel2015 import Reproduction, Study
from counterplay.report.charts import INK, Axis, Plot, Point, Series, Style
from counterplay.report.page import render

_STYLES: dict[str, Style] = {"paper": "line", "ours": "bold", "majority": "dotted"}


def gabel_page(reproduction: Reproduction) -> str:
    studies = reproduction.studies
    return render(
        "gabel2015.html",
        note=gabel2015.BUNDLED_NOTE if reproduction.bundled else "",
        published_recall=gabel2015.PUBLISHED_KICK_RECALL,
        tables=reproduction.tables(),
        figure_2={
            drill: {
                "type": _curves({"": by_method}, {"type_error": ""}),
                "parameters": _curves(
                    {"": {method: study for method, study in by_method.items() if method != "majority"}},
                    {"dash_power": "dash power", "kick_power": "kick power", "kick_angle": "kick angle"},
                    "{:.1f}",
                ),
            }
            for drill, by_method in studies.items()
        },
        figure_3_type=_curves(studies, {"type_error": ""}),
        figure_3_recall=_curves(
            {drill: {"paper": by_method["paper"]} for drill, by_method in studies.items()},
            {"dash_recall": "dashes", "kick_recall": "kicks"},
        ),
    )


def _curves(
    studies: Mapping[str, Mapping[str, Study]], errors: Mapping[str, str], text: str = "{:.1%}"
) -> Plot:
    """A colour for each drill and error, and a kind of line for each method."""
    series = [
        Series(
            ", ".join(filter(None, (drill, errors[error], method))),
            [Point(size, getattr(found, error)) for size, found in study.by_size.items()],
            place % INK,
            _STYLES.get(method, "dashed"),
        )
        for place, (drill, error) in enumerate(product(studies, errors))
        for method, study in studies[drill].items()
    ]
    return Plot(
        series, Axis(title="cases in the case base", low=gabel2015.SIZES[0], steps=()), Axis(text.format)
    )
