/** Folders whose manifests are not the repository's own projects, though a workspace may list them. */
const NOT_A_PROJECT =
  /(^|\/)([._][^/]*|node_modules|vendor(ed)?|third[-_]?party|external|([^/]*[-_])?(fixture|example|sample|template)s?|demos?|playgrounds?|tests?|test[-_]?data|e2e|bench(es|marks?)?|fuzz|docs?|website)\//i;

export function isOutsideProjects(path: string): boolean {
  return NOT_A_PROJECT.test(path);
}
