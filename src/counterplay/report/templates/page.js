const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// The theme is the system's, until the button changes it for this tab.
const setTheme = (theme) => { document.documentElement.style.colorScheme = theme ?? ""; };
setTheme(history.state?.theme);
byId("theme").onclick = () => {
  const theme = (history.state?.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) === "dark" ? "light" : "dark";
  history.replaceState({ theme }, "");
  setTheme(theme);
};

// A chart's values: the mark nearest to a pointer or a finger, or the next one by the arrow keys.
let reading = null, wasRead = false;
const marksOf = (part) => all("[data-tip]", part).filter((mark) => mark.getClientRects().length);

function read(mark) {
  reading?.classList.remove("read");
  reading = mark;
  const tip = Object.assign(byId("tip"), { textContent: mark?.dataset.tip ?? "", style: "left: 0; top: 0" });
  if (!mark) return;
  mark.classList.add("read");
  const box = mark.getBoundingClientRect(), room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  const beside = box.right + 10 < room ? box.right + 10 : box.left - tip.offsetWidth - 10, isTall = box.height > 60;
  tip.style.left = `${Math.max(4, Math.min(isTall ? beside : box.left - tip.offsetWidth / 2, room))}px`;
  tip.style.top = `${scrollY + box.top - (isTall ? 0 : tip.offsetHeight + 8)}px`;
}

function nearest({ target, clientX: x, clientY: y }) {
  const chart = target.closest?.(".chart");
  if (!chart) return null;
  const distance = (mark) => {
    const box = mark.getBoundingClientRect();
    return Math.hypot(Math.max(box.left - x, x - box.right, 0), Math.max(box.top - y, y - box.bottom, 0));
  };
  const marks = marksOf(target.closest(".track") ?? chart), distances = marks.map(distance);
  return target.closest("[data-tip]") ?? marks[distances.indexOf(Math.min(...distances))];
}

addEventListener("pointermove", (event) => read(nearest(event)));
addEventListener("pointerdown", (event) => { wasRead = reading === nearest(event); read(nearest(event)); });
// A finger cannot hover, so its first tap reads a link and its second follows it.
addEventListener("click", (event) => { if (event.detail && !wasRead && event.target.closest(".chart a")) event.preventDefault(); });
addEventListener("focusout", (event) => { if (event.target.contains(reading)) read(null); });
addEventListener("keydown", (event) => {
  if (!event.target.matches(".chart") || event.altKey || event.ctrlKey || event.metaKey) return;
  const marks = marksOf(event.target), place = marks.indexOf(reading), row = reading?.parentNode;
  const moves = {
    ArrowRight: marks[place + 1], ArrowLeft: marks[Math.max(place - 1, 0)], Home: marks[0], End: marks.at(-1),
    ArrowDown: marks.find((mark, at) => at > place && mark.parentNode !== row),
    ArrowUp: marks.findLast((mark, at) => at < place && mark.parentNode !== row),
  };
  if (event.key === "Escape") read(null);
  if (event.key === "Enter" && place >= 0) reading.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
  if (event.key in moves) { event.preventDefault(); read(moves[event.key] ?? reading); }
});

// Run the page's slider `at` and its choice `view`. Both are kept in the address (#view=1&at=40), so a link can set
// them, and Back and reload restore them. An element with data-view, data-from or data-until shows only then.
// `draw(at, view)` does the rest, and gives the slider's text. The result sets them: go({ at: 3 }).
function controls(draw, playMs = 200) {
  const form = byId("controls"), { at, view } = form.elements, parts = all("[data-view], [data-from], [data-until]");
  const go = (wanted = {}) => {
    if (view && wanted.view in (view.options ?? view)) view.value = wanted.view;
    at.max = view?.selectedOptions?.[0].dataset.last ?? at.max;
    at.value = wanted.at ?? at.value;
    const now = Number(at.value), chosen = Number(view?.value ?? 0);
    for (const part of parts) {
      const { view = chosen, from = 0, until = Infinity } = part.dataset;
      part.toggleAttribute("hidden", Number(view) !== chosen || now < from || now >= until);
    }
    read(null);
    at.ariaValueText = byId("time").value = draw(now, chosen);
    history.replaceState(history.state, "", `#${new URLSearchParams(new FormData(form))}`);
  };
  const follow = () => go(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  const step = (by) => go({ at: Number(at.value) + by });
  let timer;
  const toggle = () => {
    timer = timer ? clearInterval(timer) : setInterval(() => at.value === at.max ? toggle() : step(1), playMs);
    byId("play").textContent = timer ? "Pause" : "Play";
  };
  form.oninput = () => go();
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  byId("play").onclick = () => { if (at.value === at.max) go({ at: 0 }); toggle(); };
  addEventListener("keydown", ({ key, target }) => { if (target === document.body && /^Arrow(Left|Right)/.test(key)) step(key === "ArrowLeft" ? -1 : 1); });
  addEventListener("hashchange", follow);
  addEventListener("pageshow", follow);
  follow();
  return go;
}
