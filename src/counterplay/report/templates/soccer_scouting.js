// The formation shows the zone that the list names. A click on a pitch picks one, or else gives it up.
function showZone() {
  const zone = byId("zone").value;
  for (const part of all("[data-zone]")) part.toggleAttribute("hidden", part.dataset.zone !== zone);
  for (const box of all("[data-pick]")) box.classList.toggle("picked", box.dataset.pick === zone);
}
byId("zone").oninput = showZone;
for (const box of all("[data-pick]")) box.onclick = () => {
  byId("zone").value = box.dataset.pick === byId("zone").value ? "" : box.dataset.pick;
  showZone();
};

// A match's places: row 2n holds the x of thing n in each cycle, and the next row its y. Thing 0 is the ball.
async function unpack({ packed, cycles }) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const steps = new Int16Array(await new Response(inflated).arrayBuffer());
  for (let at = 0; at < steps.length; at++) if (at % cycles) steps[at] += steps[at - 1];
  return steps;
}

// The viewer shows the list and the moment that the address names (#show=3&at=5), so Back closes it.
const MARGIN_CYCLES = 12, CYCLE_MS = 100, viewer = byId("viewer"), cycle = byId("cycle"), choice = byId("moment");
const layer = byId("playback").querySelector(".drawn");
const shirts = Array.from({ length: 22 }, (_, n) => `<g class="node${n < 11 ? "" : " opponent"}"><circle/><text>${n % 11 + 1}</text></g>`);
layer.innerHTML = `<g class="kick goal"><path/></g>${shirts.join("")}<circle class="ball" r=".8"/>`;
const things = [layer.lastChild, ...all(".node", layer)];
let list = null, match = null, steps = null, timer = null, cameFromPage = false;

function drawCycle() {
  const column = cycle.value - match.first;
  things.forEach((thing, n) => {
    const [x, y] = [2 * n, 2 * n + 1].map((row) => steps[row * match.cycles + column]);
    thing.toggleAttribute("hidden", x === playback.absent);
    thing.style.translate = `${x / playback.stepsPerMetre}px ${y / playback.stepsPerMetre}px`;
  });
  byId("clock").value = cycle.value;
}

function setPlaying(isPlaying) {
  clearInterval(timer);
  timer = isPlaying && setInterval(() => {
    byId("playback").classList.add("playing");
    cycle.value++;
    drawCycle();
    if (cycle.value === cycle.max) setPlaying(false);
  }, CYCLE_MS);
  byId("playback").classList.remove("playing");
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

async function followAddress() {
  const address = location.hash, wanted = new URLSearchParams(address.slice(1)), shown = lists[wanted.get("show")];
  setPlaying(false);
  if (!shown?.[2]?.length) return viewer.close();
  const [title, byOpponents, numbers] = shown, at = wanted.get("at") in numbers ? Number(wanted.get("at")) || 0 : 0;
  if (shown !== list) choice.replaceChildren(...numbers.map((number) => {
    const [inMatch, , , when, , text] = moments[number];
    return new Option(`${playback.matches[inMatch].opponent}, cycle ${when}, ${text}`);
  }));
  const [inMatch, unum, first, when, last, text, ...kick] = moments[numbers[at]];
  const unpacked = await (playback.matches[inMatch].steps ??= unpack(playback.matches[inMatch]));
  if (address !== location.hash) return;
  [list, match, steps, choice.selectedIndex] = [shown, playback.matches[inMatch], unpacked, at];
  byId("shown").textContent = `${title}: ${at + 1} of ${numbers.length}`;
  byId("caption").replaceChildren(`${text[0].toUpperCase()}${text.slice(1)}. Cycle ${when} of `, Object.assign(document.createElement("bdi"), { textContent: match.file }));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === numbers.length - 1;
  layer.querySelector("path").setAttribute("d", kick.length ? `M${kick.join(" ")}` : "");
  things.forEach((thing, n) => thing.classList.toggle("actor", unum !== null && n === unum + 11 * byOpponents));
  layer.append(...all(".actor, .ball", layer));
  cycle.min = Math.max(first - MARGIN_CYCLES, match.first);
  cycle.max = Math.min(last + MARGIN_CYCLES, match.first + match.cycles - 1);
  const isStill = matchMedia("(prefers-reduced-motion: reduce)").matches;
  cycle.value = isStill ? when : cycle.min;
  drawCycle();
  if (!viewer.open) { read(null); viewer.showModal(); }
  setPlaying(!isStill);
}

function goToMoment(at) {
  history.replaceState(history.state, "", `#show=${lists.indexOf(list)}&at=${at}`);
  followAddress();
}

function closeViewer() {
  if (cameFromPage) return history.back();
  history.replaceState(history.state, "", location.pathname);
  followAddress();
}

choice.oninput = () => goToMoment(choice.selectedIndex);
byId("previous").onclick = () => goToMoment(choice.selectedIndex - 1);
byId("next").onclick = () => goToMoment(choice.selectedIndex + 1);
byId("play").onclick = () => { if (cycle.value === cycle.max) cycle.value = cycle.min; drawCycle(); setPlaying(!timer); };
cycle.oninput = () => { setPlaying(false); drawCycle(); };
byId("close").onclick = closeViewer;
viewer.oncancel = (event) => { event.preventDefault(); closeViewer(); };
addEventListener("hashchange", () => { cameFromPage = !viewer.open; followAddress(); });
addEventListener("pageshow", () => { showZone(); followAddress(); });
showZone();
