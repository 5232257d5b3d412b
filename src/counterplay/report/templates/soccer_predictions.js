const COLOURS = { forecast: "#ffd23f", real: "#ff5d8f", idle: "#9fb8a8", team: "#cfe4ff", opponents: "#1b1f27" };
const HORIZON = 10, LEAP_M = 4, cycleField = byId("cycle"), missKind = byId("miss-kind");
const percent = (chance) => `${Math.round(100 * chance)}%`;
const pairs = (numbers) => numbers.flatMap((x, n) => n % 2 ? [] : [[x, numbers[n + 1]]]);

function fill(id, rows) {
  byId(id).replaceChildren();
  for (const cells of rows) {
    const row = byId(id).insertRow();
    for (const cell of cells) row.insertCell().append(cell);
    row.lastChild.className = "number";
  }
}

function drawNextCycle(now, { isKeeper }) {
  const pen = canvas("close"), [x, y, vx, vy] = isKeeper ? now.player : now.ball;
  pen.lookAt(now.player, isKeeper ? 6 : 11);
  now.near.forEach((others, side) => others.forEach((other) => pen.dot(other, 0.3, side ? COLOURS.opponents : COLOURS.team)));
  pen.player(now.player, now.player[4], COLOURS.team);
  if (!isKeeper) pen.ring(now.predicted, now.radius, COLOURS.forecast, `${COLOURS.forecast}22`);
  for (const [to, colour] of [[[x + vx, y + vy], COLOURS.idle], [now.real, COLOURS.real], [now.predicted, COLOURS.forecast]]) {
    pen.line([x, y], to, colour);
    pen.dot(to, to === now.predicted ? 0.06 : 0.09, colour);
  }
  pen.dot(now.ball, 0.1, "#fff");
  fill("guesses", now.guesses.map(([action, chance]) => [action, percent(chance)]));
  byId("happened").textContent = `What happened: ${now.happened}. The ${isKeeper ? "keeper" : "ball"} was ${now.error.toFixed(2)} m from the forecast.`;
}

// The ball's real places after `cycle`, until the referee moves it.
function realPath(placeOf, cycle) {
  const path = [placeOf(0, cycle)];
  for (let ahead = 1; ahead <= HORIZON; ahead++) {
    const next = placeOf(0, cycle + ahead), last = path.at(-1);
    if (!next || Math.hypot(next[0] - last[0], next[1] - last[1]) > LEAP_M) break;
    path.push(next);
  }
  return path;
}

function drawNextSecond(now, { isRight }, placeOf) {
  const pen = canvas("whole"), { ahead } = now, ball = now.ball.slice(0, 2), chances = new Map(ahead?.receivers);
  const size = byId("whole").clientWidth < 400 ? 1.4 : 1;
  const within = (value, most) => Math.max(-most, Math.min(value, most));
  pen.lookAt([within(ball[0], 22), within(ball[1], 14)], 66);
  for (const [chance, path] of ahead?.paths ?? []) pen.trail([ball, ...pairs(path)], "#fff", 0.15 + 0.9 * chance, 0.25 + 0.6 * chance);
  if (ahead) pen.ring(ahead.path.slice(-2), ahead.radius, `${COLOURS.forecast}88`, `${COLOURS.forecast}14`);
  for (let n = 0; n < 22; n++) {
    const place = placeOf(n + 1, now.cycle), unum = n % 11 + 1, isOwn = n >= 11 === isRight;
    if (!place) continue;
    pen.dot(place, 1.15 * size, isOwn ? COLOURS.team : COLOURS.opponents);
    pen.label(place, unum, isOwn ? "#12305e" : "#fff", 1.5 * size);
  }
  if (ahead) pen.trail([ball, ...pairs(ahead.path)], COLOURS.forecast, 0.3, 1);
  pen.trail(realPath(placeOf, now.cycle), COLOURS.real, 0.3, 1);
  pen.dot(ball, 0.45, "#fff");
  for (const [unum, chance] of chances) {
    const [x, y] = placeOf(unum + 11 * isRight, now.cycle);
    pen.label([x, y - 2.5 * size], percent(chance), COLOURS.forecast, 2.2 * size);
  }
  byId("ahead").hidden = !ahead;
  if (!ahead) return;
  const [keeps, passes, shoots] = ahead.plays.map(percent), [kind, receiver, result] = ahead.play ?? [];
  byId("plays").textContent = `He keeps it ${keeps}, passes ${passes}, shoots ${shoots}.`;
  fill("receivers", ahead.receivers.map(([unum, chance]) => [`player ${unum}${unum === receiver ? " ✓" : ""}`, percent(chance)]));
  const did = { keep: "he kept it", shot: "he shot", pass: `he passed ${result === "completed" ? "to" : "for"} ${receiver}` }[kind];
  byId("played").textContent = did ? `What happened: ${did}${result === "completed" ? "" : ` (${result})`}.` : "";
}

function showPrecedents(cases, place, view) {
  fill("precedents", cases[place].precedents.map(([cycle, unum, action, weight]) => {
    const there = cases.findIndex((past, at) => at < place && past.cycle === cycle && past.unum === unum);
    const link = Object.assign(document.createElement("a"), { textContent: `cycle ${cycle}`, href: `#view=${view}&at=${there}&miss=${missKind.value}` });
    return [there < 0 ? `cycle ${cycle}` : link, unum, action, weight.toFixed(2)];
  }));
}

unpackPlaces(places).then((placeOf) => {
  function draw(place, view) {
    const reel = reels[view], { cases } = reel, now = cases[place], faults = Object.values(now.misses);
    const setPlay = now.ahead?.setPlay ? `, ${now.ahead.setPlay.replaceAll("_", " ")}` : "";
    byId("heading").textContent = `Cycle ${now.cycle}, player ${now.unum}${setPlay} (case ${place + 1} of ${cases.length})`;
    byId("verdict").textContent = faults.length ? `A miss: ${faults.join("; ")}.` : "No miss in this cycle.";
    byId("verdict").className = faults.length ? "bad" : "good";
    drawNextCycle(now, reel);
    drawNextSecond(now, reel, placeOf);
    showPrecedents(cases, place, view);

    const isMiss = ({ misses }) => missKind.value ? missKind.value in misses : Object.keys(misses).length > 0;
    const earlier = cases.findLastIndex((each, at) => at < place && isMiss(each));
    const later = cases.findIndex((each, at) => at > place && isMiss(each));
    for (const [id, at] of [["previous-miss", earlier], ["next-miss", later]]) {
      Object.assign(byId(id), { disabled: at < 0, onclick: () => go({ at }) });
    }
    cycleField.value = now.cycle;
    cycleField.onchange = () => {
      const gaps = cases.map((each) => Math.abs(each.cycle - cycleField.valueAsNumber));
      go({ at: cycleField.value ? gaps.indexOf(gaps.reduce((a, b) => Math.min(a, b))) : place });
    };
    return `cycle ${now.cycle}`;
  }

  const restoreKind = () => { missKind.value = new URLSearchParams(location.hash.slice(1)).get("miss") ?? ""; };
  restoreKind();
  addEventListener("hashchange", restoreKind);
  // A cycle counts once it is typed to the end. Enter must not send the form.
  cycleField.oninput = (event) => event.stopPropagation();
  byId("controls").onsubmit = (event) => event.preventDefault();
  const go = controls(draw, 400);
});
