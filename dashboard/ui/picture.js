// Shows a picture that the server drew, and reports clicks on the requests in it.
// With `tick`, it also asks for the next frame once this one is on screen: a slow browser or
// server then plays slower, where a fixed timer would build a queue that delays the pause.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector("div");
  if (root.shown !== data.html) root.innerHTML = root.shown = data.html;
  root.onclick = (event) => {
    const request = event.target.closest("[data-request]")?.dataset.request;
    const side = event.target.closest("[data-side]")?.dataset.side ?? 0;
    if (request) setTriggerValue("clicked", [Number(request), Number(side)]);
  };

  const ask = () => {
    root.due = Math.max((root.due ?? 0) + data.tick, performance.now() + data.tick / 2);
    root.timer = setTimeout(ask, 2000); // in case this request is lost
    setTriggerValue("tick", performance.now());
  };
  clearTimeout(root.timer);
  if (data.tick) {
    root.due ??= performance.now();
    root.timer = setTimeout(ask, root.due - performance.now());
  } else {
    root.due = null;
  }
  return () => clearTimeout(root.timer);
}
