// The server signs each address that it writes with its page, and with whether it is a step that
// Back should undo (see address.py). Streamlit keeps the signature; the address bar never shows it.
(() => {
  const native = { push: history.pushState.bind(history), replace: history.replaceState.bind(history) };
  const instead = (unsigned) => (state, title, to) => {
    const url = new URL(to ?? location.href, location.href);
    const signature = url.searchParams.get("_signed");
    if (signature === null) return unsigned(state, title, to);
    const [page, how] = signature.split(".");
    const moves = url.pathname !== location.pathname;
    url.searchParams.delete("_signed");
    if (page !== url.pathname.split("/").pop()) {
      if (!moves) return; // for a page that the browser has left, or has yet to reach
      url.search = "";
    }
    if (url.href !== location.href) (moves ? unsigned : native[how])(state, title, url);
  };
  history.pushState = instead(native.push);
  history.replaceState = instead(native.replace);
})();
