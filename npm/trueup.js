#!/usr/bin/env node
// Starts the binary from this platform's package. Hooks that `trueup install` writes start that binary themselves.
"use strict";

const { spawnSync } = require("node:child_process");

const platformPackage = `trueup-${process.platform}-${process.arch}`;
const binaryName = process.platform === "win32" ? "trueup.exe" : "trueup";

/**
 * @param {string} problem
 * @returns {never}
 */
function fail(problem) {
  console.error(`trueup: ${problem}`);
  process.exit(2);
}

/** @returns {string} */
function findBinary() {
  try {
    return require.resolve(`${platformPackage}/bin/${binaryName}`);
  } catch {
    return fail(
      `the package ${platformPackage} is missing; install again without omitting optional dependencies, ` +
        "or build trueup with cargo if this platform has no package",
    );
  }
}

const binary = findBinary();
// Ctrl-C reaches the binary too, which must be left to tidy up before the prompt returns.
process.on("SIGINT", () => {});
const result = spawnSync(binary, process.argv.slice(2), { stdio: "inherit" });
if (result.error) {
  fail(`cannot start ${binary}: ${result.error.message}`);
}
if (result.signal) {
  process.removeAllListeners("SIGINT");
  process.kill(process.pid, result.signal);
}
process.exitCode = result.status ?? 2;
