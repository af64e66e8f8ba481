import { accessSync, constants, statSync } from "node:fs";
import * as path from "node:path";

/** What to install to get a program. */
export interface Toolchain {
  name: string;
  url?: string;
}

const cCompilers: Partial<Record<NodeJS.Platform, Toolchain>> = {
  darwin: { name: "Apple's Command Line Tools", url: "https://developer.apple.com/xcode/resources/" },
  win32: { name: "a C compiler, such as MinGW's gcc", url: "https://www.mingw-w64.org/downloads/" },
};
const cCompiler = cCompilers[process.platform] ?? { name: "a C compiler, such as your system's package gcc" };

const toolchains = new Map<string, Toolchain>([
  ["node", { name: "Node.js 20 or later", url: "https://nodejs.org/en/download" }],
  ["go", { name: "Go", url: "https://go.dev/dl/" }],
  ["dotnet", { name: "the .NET SDK 8 or later", url: "https://dotnet.microsoft.com/download" }],
  ["cc", cCompiler],
  ["gcc", cCompiler],
  ["clang", { name: "Clang", url: "https://releases.llvm.org/" }],
  [
    "cl",
    {
      name: "Visual Studio's C++ Build Tools, and work from their developer prompt",
      url: "https://visualstudio.microsoft.com/visual-cpp-build-tools/",
    },
  ],
]);

export function toolchainOf(program: string): Toolchain | undefined {
  return toolchains.get(program);
}

export function isBareName(program: string): boolean {
  return path.basename(program) === program;
}

/** The file that a command's first word starts. A bare name is looked for on the PATH, and a path from `cwd`. */
export function locateProgram(program: string, cwd: string): string | undefined {
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const folders = isBareName(program) ? onPath : [cwd];
  const files = folders.map((folder) => path.resolve(folder, program));
  return files.flatMap(withExtensions).find(isExecutable);
}

function withExtensions(file: string): string[] {
  if (process.platform !== "win32") return [file];
  const extensions = (process.env.PATHEXT ?? ".COM;.EXE;.BAT;.CMD").toLowerCase().split(";");
  return extensions.includes(path.extname(file).toLowerCase()) ? [file] : extensions.map((ending) => file + ending);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
