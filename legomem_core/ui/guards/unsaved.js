// The browser asks before a reload or a closed tab takes an unsaved edit with it.
if (!window.lmUnsaved) {
  window.lmUnsaved = true;
  let typedIn; // the server hears of a field's text only when the field is left
  addEventListener("input", (event) => {
    if (event.target.closest?.(".st-key-draft-form")) typedIn = event.target;
  }, { capture: true });
  addEventListener("beforeunload", (event) => {
    if (typedIn?.isConnected || document.querySelector("[data-unsaved]")) event.preventDefault();
  });
}
