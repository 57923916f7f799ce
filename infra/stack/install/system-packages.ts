import { findExecutables } from "../../system/files.ts";
import { isRoot } from "../../system/home.ts";
import type { Installer } from "./installer.ts";

const MANAGERS = [
  { name: "apt-get", install: ["install", "-y", "--no-install-recommends"] },
  { name: "dnf", install: ["install", "-y"] },
  { name: "pacman", install: ["-S", "--needed", "--noconfirm"] },
  { name: "apk", install: ["add"] },
  { name: "zypper", install: ["--non-interactive", "install"] },
  { name: "brew", install: ["install"] },
] as const;

/** A program's package under each package manager. */
export type PackageNames = (manager: (typeof MANAGERS)[number]["name"]) => string;

export function findPackageManager() {
  for (const manager of MANAGERS) {
    const [path] = findExecutables(manager.name);
    if (path) return { ...manager, path };
  }
  return null;
}

/** Homebrew belongs to the user, and refuses root. */
const needsSudo = (manager: { name: string }) => !isRoot && manager.name !== "brew";

/** What a person would type to install the package, or null on a system whose package manager is unknown. */
export function installCommand(names: PackageNames): string | null {
  const manager = findPackageManager();
  if (!manager) return null;
  return [...(needsSudo(manager) ? ["sudo"] : []), manager.name, ...manager.install, names(manager.name)].join(" ");
}

/** Installs for the whole system: as root, or through a sudo that asks for no password. */
export function systemInstallers(names: PackageNames): Installer[] {
  const manager = findPackageManager();
  if (!manager) return [];
  const [sudo] = needsSudo(manager) ? findExecutables("sudo") : [];
  if (needsSudo(manager) && !sudo) return [];
  const installer: Installer = {
    source: `with ${sudo ? "sudo " : ""}${manager.name}`,
    async install({ run }) {
      const options = { env: { DEBIAN_FRONTEND: "noninteractive" } };
      const manage = (args: string[]) =>
        sudo ? run(sudo, ["-n", manager.path, ...args], options) : run(manager.path, args, options);
      const install = () => manage([...manager.install, names(manager.name)]);
      await install().catch(async (error) => {
        // Only apt leaves it to the caller to fetch missing or outdated package lists.
        if (manager.name !== "apt-get") throw error;
        await manage(["update"]);
        await install();
      });
      return null;
    },
  };
  return [installer];
}
