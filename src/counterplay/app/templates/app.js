// In the app the theme outlasts the page.
if (localStorage.theme) { history.replaceState({ theme: localStorage.theme }, ""); setTheme(localStorage.theme); }
byId("theme").addEventListener("click", () => { localStorage.theme = history.state.theme; });

{% include "app/live.js" %}

// Keep up with the library. A screen that shows its latest state sets `followsLibrary`, and the others offer a link.
let known = JSON.parse(byId("news").dataset.status), followsLibrary = false;
async function watch() {
  const answer = await fetch("/status").catch(() => null), now = answer?.ok ? await answer.json().catch(() => null) : null;
  byId("gone").hidden = Boolean(answer);
  byId("reading").hidden = !(now?.progress?.[1] > 1);
  if (now?.progress) {
    const [value, max] = now.progress, [text, bar] = byId("reading").children;
    text.textContent = `Reading replays: ${value.toLocaleString()} of ${max.toLocaleString()}`;
    Object.assign(bar, { max, value });
  }
  if (now && now.state !== known.state) {
    if (followsLibrary) await refresh().catch(() => {});
    else if (now.games > known.games) byId("arrived").hidden = false;
    known = now;
  }
  setTimeout(watch, 400);
}
setTimeout(watch, 200);

// A field is sent only if it says something, which keeps addresses short enough to pass on.
addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get" || target.id === "controls") return;
  const given = [...formData];
  for (const [name] of given) formData.delete(name);
  for (const [name, value] of given) if (value) formData.append(name, value);
}, true);
addEventListener("submit", ({ submitter }) => { if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy; });
