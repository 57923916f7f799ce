import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type Docker from "dockerode";
import { VOLUME_LABEL } from "../../infra/jail/docker/orphans.ts";
import { procFile } from "../support/command.ts";

/** Docker puts this file in each container. */
export const DOCKER_MARK = "/.dockerenv";

export const allPids = () => readdirSync("/proc").map(Number).filter(Boolean);

/** A running worker keeps a few unpacked layers among the workspaces, under a name that holds its process id. */
const isKeptLayer = (workspaces: string, name: string) =>
  existsSync(join(workspaces, name, "home")) && procFile(Number(name.split("-")[3]), "cmdline") !== "";

/** Bubblewrap's command line names its workspace, and all inside a jail ends with it. */
export function jailsIn(workspaces: string): { processes: string[]; folders: string[] } {
  const pids = allPids().filter((pid) => procFile(pid, "cmdline").includes(workspaces));
  return {
    processes: pids.map((pid) => `process ${pid}`),
    folders: readdirSync(workspaces).filter(
      (name) => /^assay-(jail|clone)-/.test(name) && !isKeptLayer(workspaces, name),
    ),
  };
}

/** Every container of the test's own engine, in any state, and each volume but those that Assay keeps its programs in. */
export async function containersIn(docker: Docker | undefined): Promise<string[]> {
  if (!docker) return [];
  const [containers, { Volumes }] = await Promise.all([docker.listContainers({ all: true }), docker.listVolumes()]);
  return [
    ...containers.map(({ Id, State, Labels }) => `container ${Id}, ${State}: ${JSON.stringify(Labels)}`),
    ...(Volumes ?? []).filter(({ Labels }) => !Labels?.[VOLUME_LABEL]).map(({ Name }) => `volume ${Name}`),
  ];
}
