// The texts on a page that are under 12 px, cut short, or printed over another text of a map.
() => {
  const found = [];
  const visit = (root) => {
    for (const element of root.querySelectorAll("*")) {
      if (element.shadowRoot) visit(element.shadowRoot);
      const text = [...element.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE)
        .map((node) => node.data).join("").trim();
      const box = element.getBoundingClientRect();
      if (!text || box.width < 2 || !element.checkVisibility({ visibilityProperty: true })) continue;
      const { a, b } = element.getScreenCTM?.() ?? { a: 1, b: 0 };
      const size = Math.hypot(a, b) * parseFloat(getComputedStyle(element).fontSize);
      if (size < 11.95) found.push(`${size.toFixed(1)} px: ${text}`);
      const slack = b ? 3 : 1; // a rotated line's box is wider than its letters
      for (let at = element; at && !at.matches(".stMain"); at = at.parentElement) {
        const style = getComputedStyle(at), frame = at.getBoundingClientRect();
        const hides = (overflow) => ["hidden", "clip"].includes(overflow);
        const tooWide = at === element
          ? at.scrollWidth > at.clientWidth + 1 && !at.ownerSVGElement
          : box.right > frame.right + 1 || box.left < frame.left - slack;
        if ((hides(style.overflowX) && tooWide) || (hides(style.overflowY) && box.bottom > frame.bottom + 3)) {
          found.push(`cut: ${text}`);
          break;
        }
      }
    }
    const labels = [...root.querySelectorAll(".map text")];
    for (const [index, one] of labels.entries()) {
      for (const other of labels.slice(index + 1)) {
        const a = one.getBoundingClientRect(), b = other.getBoundingClientRect();
        const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
        const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
        if (across > 3 && down > 6) found.push(`overprinted: ${one.textContent}, ${other.textContent}`);
      }
    }
  };
  visit(document.querySelector(".stMain"));
  return found;
}
