// Ask for a page, and take over those of its `data-live` parts that have changed. The focus stays where it was.
// Gives the page, or nothing if a later request has been made since.
const served = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
let requests = 0;
async function refresh(address = location.href, options = {}, isWanted = () => true) {
  const request = ++requests, text = await (await fetch(address, options)).text();
  if (request !== requests) return null;
  const fresh = new DOMParser().parseFromString(text, "text/html"), parts = all("[data-live]", fresh).filter(isWanted);
  for (const part of parts.filter((each) => served.get(each.id) !== each.outerHTML)) {
    const focused = document.activeElement.id, opened = all(`#${part.id} details[open]`).map((each) => each.id);
    served.set(part.id, part.outerHTML);
    byId(part.id)?.replaceWith(part.cloneNode(true));
    for (const id of opened) byId(id)?.setAttribute("open", "");
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
  return fresh;
}
