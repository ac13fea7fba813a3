// On a deciding key, lay the unit that was sent ahead over the panes until the page is redrawn.
if (!window.lmAhead) {
  window.lmAhead = true;
  // On the document, which a key that the page's guard has dropped never reaches.
  document.addEventListener("keydown", (event) => {
    const ahead = document.querySelector("template[data-ahead]");
    const panes = document.querySelector(".st-key-panes");
    const typing = event.target.closest("input, textarea, [role=dialog]");
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!ahead || !panes || typing || modified || !["a", "x", "s"].includes(event.key)) return;
    if (document.querySelector(".lm-ahead, [role=dialog]")) return;

    const box = panes.getBoundingClientRect();
    const { color, fontFamily, fontSize, lineHeight } = getComputedStyle(panes);
    const cover = document.createElement("div");
    cover.className = "lm-ahead";
    Object.assign(cover.style, {
      color, fontFamily, fontSize, lineHeight,
      background: getComputedStyle(document.querySelector(".stApp")).backgroundColor,
      left: `${box.left}px`, top: `${box.top}px`, width: `${box.width}px`, height: `${box.height}px`,
    });
    cover.append(ahead.content.cloneNode(true));
    document.body.append(cover);

    const drawing = ahead.dataset.ahead, started = performance.now();
    const lift = () => {
      const same = document.querySelector("template[data-ahead]")?.dataset.ahead === drawing;
      if (same && performance.now() - started < 3000) requestAnimationFrame(lift);
      else cover.remove();
    };
    lift();
  }, { capture: true });
}
