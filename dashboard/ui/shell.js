// What every page needs from the browser, and Streamlit does not do.
if (!window.xrlShell) {
  window.xrlShell = true;

  // One history entry a move. Streamlit pushes one for every change of the URL: two for a page
  // switch, and one for each frame of play. So only the first after a click or a key is pushed.
  let moved = false;
  for (const type of ["pointerdown", "click", "keydown"]) {
    addEventListener(type, () => (moved = true), true);
  }
  addEventListener("popstate", () => (moved = false));
  const push = history.pushState;
  history.pushState = (...entry) => {
    (moved ? push : history.replaceState).apply(history, entry);
    moved = false;
  };

  // A restarted server, or one that gave up on a sleeping laptop, knows none of this page's
  // widgets. Going to the same URL again draws the page anew.
  const app = document.querySelector('[data-testid="stApp"]');
  new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") dispatchEvent(new PopStateEvent("popstate"));
  }).observe(app, { attributeFilter: ["data-test-connection-state"] });

  // The server never hears of an invalid field, and would act on its last valid value.
  const blockInvalidForm = (event) => {
    const form = event.target.closest?.(".stButton")?.closest('[class*="st-key-form_"]');
    const invalid = form?.querySelector('[aria-invalid="true"]');
    if (!invalid) return;
    event.stopPropagation();
    invalid.closest("details:not([open])")?.querySelector("summary").click();
    invalid.focus();
  };
  addEventListener("click", blockInvalidForm, true);
}
