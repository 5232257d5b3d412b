"""Which of a game's labellings a person is shown: each thing once, in today's words."""

from collections.abc import Collection, Mapping

OLDER = {"build": "opening", "plan": "strategy"}
"""The labellings that players see, each with the coarser one that says the same thing."""
_FOR_RESEARCH = ("weber2009",)


def shown_labellings(labellings: Collection[str]) -> list[str]:
    """Of a model's labellings, those to show: `build` and `plan`, or what an older model has in their place.

    A labelling of the user's own comes after them.
    """
    ours = [name if name in labellings else older for name, older in OLDER.items()]
    known = {*OLDER, *OLDER.values(), *_FOR_RESEARCH}
    shown = [name for name in ours if name in labellings] + [name for name in labellings if name not in known]
    return shown or list(labellings)


def shown_labels(labels: Mapping[str, str | None]) -> dict[str, str | None]:
    """A finished game's labels to show, by labelling. Where one is not settled, the coarser one stands in."""
    return {name: labels[name] or labels.get(OLDER.get(name, name)) for name in shown_labellings(labels)}
