"""A short match whose every event is known. The players stand still, and only the ball moves."""

OURS = {
    1: -50, 2: -30 - 8j, 3: -30 + 8j, 4: -30 - 24j, 5: -30 + 24j, 6: -10, 7: -10 - 20j, 8: -10 + 20j,
    9: 20 - 20j, 10: 0.5, 11: 40,
}  # fmt: skip
THEIRS = {1: 51 + 12j, 2: 30 - 20j}


def scripted_match(team="Us", opponent="Them", side="l"):
    """10 kicks off to 6, who passes to 9, who loses the ball. It comes to 11, who scores. Then 6 fouls."""
    other, forward = ("r", 1) if side == "l" else ("l", -1)
    names = f"{team} {opponent}" if side == "l" else f"{opponent} {team}"
    lines, cycle = ["ULG5", f"(team 1 {names} 0 0)", f"(playmode 1 kick_off_{side})"], 0

    def pair(point):
        return f"{forward * point.real:.4f} {forward * point.imag:.4f}"

    def show(ball, velocity=0j, actor=None, state=0x3):
        nonlocal cycle
        cycle += 1
        states = {(side, 1): 0x9, (other, 1): 0x9, actor: state}
        players = " ".join(
            f"(({on} {unum}) 0 {states.get((on, unum), 1):#x} {pair(at)} 0 0 0 0 (s 1 1))"
            for on, places in ((side, OURS), (other, THEIRS))
            for unum, at in places.items()
        )
        lines.append(f"(show {cycle} ((b) {pair(ball)} {pair(velocity)}) {players})")

    def call(mode):
        lines.append(f"(playmode {cycle + 1} {mode})")

    def kick(actor, start, end, rest=1):
        steps = round(abs(end - start) / 2)
        for step in range(1, steps + 1):
            show(
                start + (end - start) * step / steps,
                0.94 * (end - start) / steps,
                actor if step == 1 else None,
            )
        for _ in range(rest):
            show(end)

    for _ in range(8):
        show(0j)
    call("play_on")
    kick((side, 10), 0, OURS[6], rest=6)
    kick((side, 6), OURS[6], OURS[9])
    kick((side, 9), OURS[9], THEIRS[2])
    kick((other, 2), THEIRS[2], OURS[11])
    kick((side, 11), OURS[11], 52, rest=0)
    call(f"goal_{side}")
    lines.append(f"(team {cycle + 1} {names} {'1 0' if side == 'l' else '0 1'})")
    show(54, 1.88)
    call("play_on")
    show(-9 + 1j)
    call(f"foul_charge_{side}")
    show(-9 + 1j, 0j, (side, 6), 0x41001)
    call("time_over")
    show(-9 + 1j)
    return "\n".join([*lines, ""]).encode()
