// The entry for Node: all that a browser gets, and what needs a process or a file.

export * from "./browser.js";
export { fileOutput } from "./file.js";
export { serve } from "./serve.js";
