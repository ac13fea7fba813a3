// Asks whether each result on the page is still of the bank as it is.
if (!window.lmFreshness) {
  window.lmFreshness = true;
  const ask = async () => {
    for (const mark of document.hidden ? [] : document.querySelectorAll("[data-check]")) {
      const reply = await fetch(`freshness/${mark.dataset.check}`).catch(() => null);
      const said = reply?.ok && !reply.redirected ? await reply.text() : "";
      if (said && said !== mark.textContent) mark.textContent = said;
    }
  };
  const again = () => setTimeout(() => ask().finally(again), 2000);
  document.addEventListener("visibilitychange", ask);
  again();
}
