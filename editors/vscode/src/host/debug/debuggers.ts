// What is known of other people's debuggers.

import { createServer } from "node:net";

interface Extension {
  name: string;
  id: string;
}

const jsDebug = { name: "JavaScript Debugger", id: "ms-vscode.js-debug" };
const cpp = { name: "C/C++", id: "ms-vscode.cpptools" };

const extensions = new Map<string, Extension>([
  ["node", jsDebug],
  ["pwa-node", jsDebug],
  ["go", { name: "Go", id: "golang.go" }],
  ["debugpy", { name: "Python Debugger", id: "ms-python.debugpy" }],
  ["cppdbg", cpp],
  ["cppvsdbg", cpp],
  ["lldb", { name: "CodeLLDB", id: "vadimcn.vscode-lldb" }],
  ["coreclr", { name: "C#", id: "ms-dotnettools.csharp" }],
  ["java", { name: "Debugger for Java", id: "vscjava.vscode-java-debug" }],
]);

export const extensionFor = (type: string) => extensions.get(type);
export const isJsDebug = (type: string) => extensions.get(type) === jsDebug;

/** js-debug wakes a process by its id, and then talks to whichever process has this port. */
export const inspectorPort = 9229;

export function isPortTaken(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer();
    server.once("error", ({ code }: NodeJS.ErrnoException) => resolve(code === "EADDRINUSE"));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(false)));
  });
}
