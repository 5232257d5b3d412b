"""`counterplay soccer actions`."""

from pathlib import Path

from counterplay.cli.soccer.wording import figure, share
from counterplay.cli.terminal import complain, print_json, show, table
from counterplay.errors import InputError


def actions(
    log: Path, /, *, team: str | None = None, commands: Path | None = None, json: bool = False
) -> None:
    """Recover what each player did while he had the ball, from the states in a game log alone.

    Parameters
    ----------
    log
        An .rcg file, gzipped or not.
    team
        Only this team: its name, or l or r.
    commands
        The match's .rcl file. Show how well the recovered actions agree with it, instead of listing them.
    json
        One line of JSON for each case.
    """
    from counterplay import soccer
    from counterplay.soccer.agreement import agreement
    from counterplay.soccer.archive import find_side

    match = soccer.read_match(log)
    side = None if team is None else find_side(match, team)
    if commands is not None:
        found = agreement([(match, soccer.read_commands(commands))], side)
        if not found.cases:
            raise InputError(f"{commands}: covers none of the cases in {log}; is it of the same match?")
        if json:
            print_json(found.to_dict())
        else:
            headings = (">cases", ">type right", ">dash power", ">kick power", ">kick angle", ">turn moment")
            row = (found.cases, share(found.kind_right), *(figure(error, 1) for error in found[2:]))
            show(table(headings, [row]), "The last four are mean errors, with one player at the ball.")
        return
    cases = match.cases(side)
    if next(match.cases(side), None) is None:
        complain(f"{log}: no player has the ball in range while play is on")
    elif json:
        for situation, action in cases:
            print_json(situation.to_dict() | {"team": match.team(situation.side)} | action.to_dict())
    else:
        rows = ((at.cycle, match.team(at.side), at.unum, action) for at, action in cases)
        show(table((">cycle", "team", ">player", "action"), rows))
