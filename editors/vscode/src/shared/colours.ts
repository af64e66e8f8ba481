/** Blue and orange stay apart for colour-blind readers. They are the plots' own, from plots/palette.go. */
export const sideColours = {
  a: { light: "#005cb8", dark: "#4daafc" },
  b: { light: "#a84300", dark: "#ff9d45" },
};
