// A press counts only if the person can have seen what it acts on. Any other is dropped, and says so.
if (!window.lmPresses) {
  window.lmPresses = true;
  const DOUBLE_MS = 500, SAME_SPOT_PX = 6, UNANSWERED_MS = 3000, SIGN_MS = 2500;
  const BUTTONS = '[data-testid="stButton"] button, [data-testid="stFormSubmitButton"] button';
  const app = document.querySelector('[data-testid="stApp"]');
  const running = () => app.dataset.testScriptState !== "notRunning";
  const drawing = () => document.querySelector("[data-drawing]")?.dataset.drawing;

  let last = null; // the latest press that counted
  const count = (event, how) => {
    last = { at: event.timeStamp, drawing: drawing(), answered: false, ...how };
  };
  new MutationObserver(() => {
    if (last && !running()) last.answered = true;
  }).observe(app, { attributeFilter: ["data-test-script-state"] });

  // The page looks idle from a press until the server begins to answer it.
  const behind = (event) => {
    if (!last || last.answered) return false;
    const overdue = event.timeStamp - last.at > UNANSWERED_MS;
    last.answered = !running() && (drawing() !== last.drawing || overdue);
    return !last.answered;
  };
  const soon = (event) => event.timeStamp - last.at < DOUBLE_MS;

  let hiding;
  const sign = Object.assign(document.createElement("div"), { className: "lm-dropped" });
  sign.setAttribute("role", "status");
  document.body.append(sign);
  const drop = (event, why) => {
    event.preventDefault();
    event.stopImmediatePropagation();
    sign.textContent = why;
    clearTimeout(hiding);
    hiding = setTimeout(() => (sign.textContent = ""), SIGN_MS);
  };

  const whyNotKey = (event, key, button) => {
    const over = [...document.querySelectorAll("[role=dialog], [role=menu]")];
    if (over.some((layer) => layer.checkVisibility() && !layer.contains(button))) {
      return `${key} did nothing: close what is open first.`;
    }
    if (event.repeat) return `Holding ${key} counts once.`;
    if (behind(event)) return `${key} did nothing: the page was still catching up.`;
    if (last?.key === key && soon(event)) return `A double press of ${key} counts once.`;
    return "";
  };

  let droppedClick = "";
  addEventListener("keydown", (event) => {
    droppedClick = "";
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    if (event.target.closest?.("input, textarea, select, [contenteditable=true]")) return;
    if (event.key === "Enter" && event.repeat && event.target.matches?.(BUTTONS)) {
      return drop(event, "Holding Enter counts once.");
    }
    // Streamlit goes by the key's code, which is Latin on a keyboard of any alphabet.
    const key = String.fromCharCode(event.keyCode);
    const hints = [...document.querySelectorAll("button:enabled kbd")];
    const button = hints.find((hint) => hint.textContent.trim() === key)?.closest("button");
    if (!button) return;
    const why = whyNotKey(event, key, button);
    if (why) drop(event, why);
    else count(event, { key });
  }, { capture: true });

  // Whatever has come to lie under the pointer, the second click was meant for the first button.
  const whyNotClick = (event) => {
    const away = Math.hypot(event.clientX - last?.x, event.clientY - last?.y);
    if (away <= SAME_SPOT_PX && soon(event)) return "A double click counts once.";
    const button = event.target.closest?.(BUTTONS);
    const decides = button?.querySelector("kbd") || button?.closest('[class*="-about-"]');
    return (away <= SAME_SPOT_PX || decides) && behind(event)
      ? "That click did nothing: the page was still catching up."
      : "";
  };

  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, (event) => {
      const byKeyboard = type === "click" && !event.pointerType;
      if (type === "pointerdown") droppedClick = whyNotClick(event);
      else if (byKeyboard) droppedClick = "";
      if (droppedClick) return drop(event, droppedClick);
      const button = type === "click" && event.target.closest?.(BUTTONS);
      if (button && !button.closest('[class*="st-key-repeatable-"]')) {
        count(event, byKeyboard ? {} : { x: event.clientX, y: event.clientY });
      }
    }, { capture: true });
  }
}
