/** Bundled in place of secretlint's profiler, which is always on and takes quadratic time in the number of files. */
export const secretLintProfiler = { mark(): void {} };
