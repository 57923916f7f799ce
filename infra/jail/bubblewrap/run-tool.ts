import { execFile } from "node:child_process";

export const SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin";

interface ToolResult {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs one of the system's tools. A failure is a result, since they all do what they can and then complain. */
export function runTool(program: string, args: string[], env: Record<string, string> = {}): Promise<ToolResult> {
  return new Promise<ToolResult>((resolve) => {
    execFile(program, args, { cwd: "/", env: { PATH: SYSTEM_PATH, ...env } }, (error, stdout, stderr) =>
      resolve({ ok: error === null, stdout, stderr: stderr || (error?.message ?? "") }),
    );
  }).catch((error: Error) => ({ ok: false, stdout: "", stderr: error.message }));
}
