#!/usr/bin/env node
// @ts-check
// Starts the program of the package that npm chose for this platform.
"use strict";

const { spawn } = require("node:child_process");
const path = require("node:path");

/** @type {{name: string, optionalDependencies: Record<string, string>}} */
const manifest = require("./package.json");

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** @returns {string} */
function findProgram() {
  // Windows on ARM runs programs for x86-64.
  const arch = process.platform === "win32" && process.arch === "arm64" ? "x64" : process.arch;
  const name = `${manifest.name}-${process.platform}-${arch}`;
  if (!(name in manifest.optionalDependencies)) {
    fail(`there is no build of skills for ${process.platform} on ${process.arch}; build it from source`);
  }
  try {
    const folder = path.dirname(require.resolve(`${name}/package.json`));
    return path.join(folder, process.platform === "win32" ? "skills.exe" : "skills");
  } catch {
    return fail(`the package ${name} is missing; install ${manifest.name} again, with optional dependencies`);
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
// The program finishes a transaction before it ends, and this process waits for that. A terminal sends Ctrl-C to both.
process.on("SIGINT", () => {});
for (const signal of /** @type {const} */ (["SIGTERM", "SIGHUP"])) {
  process.on(signal, () => child.kill(signal));
}
child.on("error", (error) => fail(`cannot start skills: ${error.message}`));
child.on("exit", (code, signal) => {
  if (signal !== null) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
  process.exitCode = code ?? 1;
});
