// A value's link shows its event in the timeline beside the unit. If that event is not on the
// page, the link opens as any other does.
if (!window.lmSeek) {
  const rangeOf = (block, value) => {
    const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    while (value && texts.nextNode()) {
      const node = texts.currentNode;
      const start = node.data.toLowerCase().indexOf(value.toLowerCase());
      if (start >= 0 && node.parentElement.closest(".lm-text")) {
        const range = new Range();
        range.setStart(node, Math.min(start, node.length));
        range.setEnd(node, Math.min(start + value.length, node.length));
        return range;
      }
    }
  };

  const show = (key, value) => {
    const block = document.querySelector(`[data-event="${key}"]`);
    if (!block) return false;
    document.querySelector(".lm-sought")?.classList.remove("lm-sought");
    block.classList.add("lm-sought");
    block.querySelector("details")?.setAttribute("open", "");
    const range = rangeOf(block, value);
    CSS.highlights?.set("lm-value", range ? new Highlight(range) : new Highlight());
    const pane = block.closest('[class*="st-key-pane-source"]');
    const below = (range ?? block).getBoundingClientRect().top - pane.getBoundingClientRect().top;
    pane.scrollBy(0, below - pane.clientHeight / 3);
    return true;
  };

  window.lmSeek = (key, started = performance.now()) => {
    const value = document.querySelector(`[data-shows="${key}"]`)?.dataset.value;
    if (!show(key, value) && performance.now() - started < 5000) {
      requestAnimationFrame(() => lmSeek(key, started));
    }
  };

  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[data-shows]");
    const plain = !(event.ctrlKey || event.metaKey || event.shiftKey);
    if (link && plain && show(link.dataset.shows, link.dataset.value)) event.preventDefault();
  });
}
