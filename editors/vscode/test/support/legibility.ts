// Measures what can be measured of a screen. Each function runs inside the editor's page.

/** The texts that are cut off at the side or by a box that does not scroll, and the controls that are out of reach. */
export function clippedTexts(body: HTMLElement): string[] {
  const isCut = (box: DOMRect, element: Element) => {
    for (let around: Element | null = element; around && around !== body; around = around.parentElement) {
      const { overflowX, overflowY } = getComputedStyle(around);
      const edge = around.getBoundingClientRect();
      if (overflowX !== "visible" && (box.left < edge.left - 1 || box.right > edge.right + 1)) return true;
      if (overflowY === "hidden" && (box.top < edge.top - 1 || box.bottom > edge.bottom + 1)) return true;
    }
    return box.left < -1 || box.right > innerWidth + 1;
  };
  const clipped: string[] = [];
  const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const element = text.parentElement;
    if (!element?.checkVisibility() || !text.textContent?.trim()) continue;
    const range = document.createRange();
    range.selectNodeContents(text);
    const boxes = [...range.getClientRects()].filter(({ width }) => width > 0);
    // A space may hang over the end of a wrapped line.
    const hangs = getComputedStyle(element).whiteSpace === "pre-wrap";
    const cut = hangs ? isCut(element.getBoundingClientRect(), element) : boxes.some((box) => isCut(box, element));
    const isShortened = text.textContent.includes("…") && element.closest(".rows, .picture");
    if (cut || isShortened) clipped.push(text.textContent);
  }
  for (const control of body.querySelectorAll("button, input, select")) {
    const name = control.ariaLabel ?? control.textContent ?? "";
    if (control.checkVisibility() && isCut(control.getBoundingClientRect(), control)) clipped.push(name);
  }
  return clipped;
}

/** The texts whose contrast with what is behind them is under a ratio, as WCAG defines it. */
export function faintTexts(body: HTMLElement, least: number): string[] {
  const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("the page has no canvas");
  const paint = (colour: string, opacity = 1) => {
    context.globalAlpha = opacity;
    context.fillStyle = colour;
    context.fillRect(0, 0, 1, 1);
    const [red = 0, green = 0, blue = 0] = [...context.getImageData(0, 0, 1, 1).data].map((channel) => {
      const share = channel / 255;
      return share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4;
    });
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const faint = new Set<string>();
  const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
  for (let text = texts.nextNode(); text; text = texts.nextNode()) {
    const element = text.parentElement;
    // The flag of a divergence is written on a shape of the picture, in the colour of its paper.
    const isFlag = element instanceof SVGElement && /^steps? \d/.test(text.textContent ?? "");
    if (!element?.checkVisibility() || !/\w/.test(text.textContent ?? "") || isFlag) continue;
    const styles: CSSStyleDeclaration[] = [];
    for (let around: Element | null = element; around; around = around.parentElement) {
      styles.unshift(getComputedStyle(around));
    }
    const behind = styles.map(({ backgroundColor }) => paint(backgroundColor)).at(-1) ?? 0;
    const { color, fill } = getComputedStyle(element);
    const opacity = styles.reduce((product, style) => product * Number(style.opacity), 1);
    const ink = paint(element instanceof SVGElement ? fill : color, opacity);
    const ratio = Math.max(ink / behind, behind / ink);
    const name = element.getAttribute("class") ?? element.tagName;
    if (ratio < least) faint.add(`${name} in ${color}: ${ratio.toFixed(1)}`);
  }
  return [...faint];
}
