import { posix } from "node:path";
import { type FoundProject, folderOf, pathBelow } from "../environment/find-projects.ts";
import { PYTHON_MANIFESTS, pyprojectOf } from "../environment/recipes/pyproject.ts";
import { requirementsFilesIn } from "../environment/recipes/requirements.ts";
import type { Candidate } from "./candidate.ts";

const PYTEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;
const DJANGO_TEST_FILE = /(^|\/)test[^/]*\.py$/;

/** A workspace's members are tested each in its own folder, unless the root configures pytest for all. */
export function pythonCandidates({ folder, isMember, test = "" }: FoundProject, files: string[]): Candidate[] {
  const listed = [...PYTHON_MANIFESTS, ...requirementsFilesIn(folder)].map(folder.read).join("\n");
  // pytest cannot load a Django project without its plug-in.
  if (folder.has("manage.py") && !listed.includes("pytest-django")) {
    const command = test.replace("-m pytest", "manage.py test");
    return files.some((path) => DJANGO_TEST_FILE.test(path)) ? [{ kind: "test", path: "", command }] : [];
  }
  const isConfigured = folder.has("pytest.ini") || pyprojectOf(folder)("tool.pytest") !== undefined;
  const manifests = isConfigured ? [] : files.filter((path) => path.endsWith("/pyproject.toml"));
  const members = manifests.map(folderOf).filter(isMember);
  const tests = files.filter((path) => PYTEST_FILE.test(path));
  const owners = new Set(tests.map((path) => members.find((member) => pathBelow(member, path)) ?? ""));
  return [...owners].map((path) => {
    const command = test.replace(/^\.venv/, posix.relative(`/${path}`, "/.venv"));
    return { kind: "test", path, command };
  });
}
