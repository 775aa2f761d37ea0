import { configure, type Installed } from "../functions/configure.ts";
import { readSettings, runtimeSettings, type Settings } from "../functions/settings.ts";
import { type LoadedProgram, loadProgram } from "./program.ts";

/** A command's flags: runtime settings by name, and the operator's own under `set`. */
export interface Flags extends Record<string, unknown> {
  set?: Record<string, string>;
}

export interface Loaded {
  settings: Settings;
  program: LoadedProgram;
  operator: Installed;
}

/** Turns a command line into an operator. This is the one place where settings are parsed. */
export async function load(file: string | undefined, flags: Flags): Promise<Loaded> {
  const settings = readSettings(runtimeSettings, flags, process.env);
  const program = await loadProgram(file, settings.controllers);
  return {
    settings,
    program,
    operator: configure(program, settings, flags.set ?? {}, process.env),
  };
}
