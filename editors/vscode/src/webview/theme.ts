import { sideColours } from "../shared/colours";

export function isDark(): boolean {
  const { classList } = document.body;
  return !classList.contains("vscode-light") && !classList.contains("vscode-high-contrast-light");
}

export function onThemeChange(listener: () => void): void {
  new MutationObserver(listener).observe(document.body, { attributeFilter: ["class", "data-vscode-theme-id"] });
}

/** Gives base.css the colours, of which it picks those for the theme. */
export function defineSideColours(): void {
  for (const [side, { light, dark }] of Object.entries(sideColours)) {
    document.body.style.setProperty(`--side-${side}-light`, light);
    document.body.style.setProperty(`--side-${side}-dark`, dark);
  }
}
