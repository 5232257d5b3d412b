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

// The viewer shows the list and the moment that the address names (#show=3&at=5), so Back closes it.
const MARGIN_CYCLES = 12, CYCLE_MS = 100, viewer = byId("viewer"), cycle = byId("cycle"), choice = byId("moment");
const layer = byId("playback").querySelector(".drawn");
const shirts = Array.from({ length: 22 }, (_, n) => `<g class="node${n < 11 ? "" : " opponent"}"><circle/><text>${n % 11 + 1}</text></g>`);
layer.innerHTML = `<g class="kick goal"><path/></g>${shirts.join("")}<circle class="ball" r=".8"/>`;
const things = [layer.lastChild, ...all(".node", layer)];
let list = null, match = null, placeOf = null, timer = null, cameFromPage = false;

function drawCycle() {
  things.forEach((thing, n) => {
    const place = placeOf(n, cycle.value);
    thing.toggleAttribute("hidden", !place);
    if (place) thing.style.translate = `${place[0]}px ${place[1]}px`;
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
    return new Option(`${matches[inMatch].opponent}, cycle ${when}, ${text}`);
  }));
  const [inMatch, unum, first, when, last, text, ...kick] = moments[numbers[at]];
  const unpacked = await (matches[inMatch].unpacked ??= unpackPlaces(matches[inMatch]));
  if (address !== location.hash) return;
  [list, match, placeOf, choice.selectedIndex] = [shown, matches[inMatch], unpacked, at];
  byId("shown").textContent = `${title}: ${at + 1} of ${numbers.length}`;
  byId("caption").replaceChildren(`${text[0].toUpperCase()}${text.slice(1)}. Cycle ${when} of `, Object.assign(document.createElement("bdi"), { textContent: match.file }));
  byId("previous").disabled = at === 0;
  byId("next").disabled = at === numbers.length - 1;
  layer.querySelector("path").setAttribute("d", kick.length ? `M${kick.join(" ")}` : "");
  things.forEach((thing, n) => thing.classList.toggle("actor", unum !== null && n === unum + 11 * byOpponents));
  layer.append(...all(".actor, .ball", layer));
  cycle.min = Math.max(first - MARGIN_CYCLES, match.first_cycle);
  cycle.max = Math.min(last + MARGIN_CYCLES, match.first_cycle + match.cycles - 1);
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
