const pad = byId("pad"), at = byId("at"), say = byId("say"), dial = byId("dial");
const seconds = () => at.value.split(":").reduce((sum, part) => sum * 60 + Number(part), 0) || 0;
const show = (time) => { at.value = `${Math.floor(time / 60)}:${String(Math.floor(time % 60)).padStart(2, "0")}`; };

// Each change waits for the one before it, whose notes it must send along. Only his own are steps for Back.
let queue = Promise.resolve();
function send(change = {}, isStep = true) {
  const now = { at: at.value, way: pad.elements.way.value, place: pad.elements.place.value };
  queue = queue.then(async () => {
    const fields = new URLSearchParams(new FormData(pad));
    for (const [name, value] of Object.entries({ ...now, say: "", ...change })) fields.set(name, value);
    // While the clock alone moves the advice on, a complaint stays.
    const fresh = await refresh(`/pad?${fields}`, {}, (part) => isStep || part.id !== "faults");
    const address = fresh?.getElementById("glance")?.dataset.address;
    if (!address) return;
    say.placeholder = fresh.getElementById("say").placeholder;
    if (change.say && !say.value) say.value = fresh.getElementById("say").value;
    if (change.say && at.value === now.at && (at.value = fresh.getElementById("at").value) !== now.at) setClock();
    history[isStep && address !== location.pathname + location.search ? "pushState" : "replaceState"](history.state, "", address);
  }).catch(() => {});
}
pad.onsubmit = (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  send(name ? { [name]: value } : { say: say.value });
  if (!name) say.value = "";
  if (name === "click") pad.elements.way[0].checked = pad.elements.place[0].checked = true;
  if (name === "drop") say.focus({ preventScroll: true });
};
pad.onchange = ({ target }) => {
  if (target === at) setClock();
  if (["he", "me", "opponent", "at"].includes(target.name)) send();
};
addEventListener("popstate", () => { if (!location.hash) location.reload(); });

// The game's clock, if he lets it run. It outlasts a reload, and the advice follows it every few seconds.
const isRunning = () => "padStart" in sessionStorage;
const setClock = () => { if (isRunning()) sessionStorage.padStart = Date.now() - seconds() * 1000; };
function run(is) {
  if (is) sessionStorage.padStart ??= Date.now() - seconds() * 1000; else delete sessionStorage.padStart;
  byId("run").ariaPressed = is;
}
byId("run").onclick = () => run(!isRunning());
addEventListener("click", ({ target }) => { if (target.id === "fresh") run(false); });
dial.oninput = () => { show(dial.value); setClock(); };
dial.onchange = () => send();
run(isRunning() && location.search.includes("at="));
setInterval(() => {
  if (!dial.matches(":active")) dial.value = seconds();
  if (!isRunning() || document.activeElement === at) return;
  const before = at.value;
  show((Date.now() - sessionStorage.padStart) / 1000);
  if (at.value !== before && seconds() % 3 === 0) send({}, false);
}, 200);
