/** What the host and the entry program inside a jail agree on. */
export const JAIL_PATHS = {
  clone: "/repo",
  home: "/home/reviewer",
  job: "/run/assay/job.json",
  prompt: "/run/assay/prompt.txt",
  /** The clone's part of a layer, read-only, where a cached checkout lies over it. */
  layer: "/opt/assay-layer",
  /** Tree-sitter and its grammars, in a jail that has them among its tools. */
  grammars: "/opt/tools/tree-sitter",
} as const;

/** A jail's ways out: to the model proxy, between the built-in agent and its tools, and to the registry gateway. */
export type JailSocket = "model" | "tools" | "gateway";

export const socketPath = (socket: JailSocket) => `/run/assay/${socket}.sock`;

/** A container cannot be given the host's sockets, so its relay listens under these abstract names. */
export const relaySocketPath = (socket: JailSocket) => `\0assay-${socket}`;

/** Where the proxy lists (GET) and takes (POST) the built-in agent's checkpoints. */
export const CHECKPOINTS_PATH = "/assay/checkpoints";

/** A container's writable folders. Each is a file system of its own. */
export const RELAY_FOLDERS = [JAIL_PATHS.clone, JAIL_PATHS.home, "/tmp", "/dev/shm"];

/** The relay's one argument, as JSON. */
export interface RelayLimits {
  seconds: number;
  processes: number;
  diskBytes: number;
}

/** Why the relay opens a channel. The last two carry nothing: they name a limit that was exceeded. */
export type ChannelPurpose = "clone" | "layer-repo" | "layer-home" | "output" | JailSocket | "processes" | "disk";

/** What an agent can be asked to do. It reads its role from `ASSAY_JOB`. */
export const AGENT_ROLES = ["review", "fix", "verify", "audit", "answer"] as const;
export type AgentRole = (typeof AGENT_ROLES)[number];

/** How the tools in a set-up jail reach the registry gateway. */
export interface GatewayAccess {
  /** Loopback addresses that lead to its socket. */
  addresses: { host: string; port: number }[];
  /** In base64, by absolute path. */
  files: Record<string, string>;
  variables: Record<string, string>;
}

/** The contents of `JAIL_PATHS.job`: what the entry program is to run. */
export interface JailJob {
  command: string;
  job?: AgentRole;
  /** Whether `JAIL_PATHS.prompt` exists. */
  hasPrompt: boolean;
  files: Record<string, string>;
  replacesFiles?: boolean;
  build?: { command: string; seconds: number };
  env: Record<string, string>;
  /** For the repository's commands. */
  environment?: { variables: Record<string, string>; path: string[] };
  /** Whether `command` starts one of Assay's programs, which hands `environment` on and does not take it itself. */
  isOwnProgram: boolean;
  /** Whether that program runs in the entry program's own process. */
  sharesProcess: boolean;
  /** The record of the layer that this jail has. */
  layerRecord?: Record<string, unknown>;
  keepsLayer: boolean;
  patchAgainst: string | null;
  gateway?: GatewayAccess;
  leaveOutOfPatch: string[];
  /** The sockets that the host serves for this jail. */
  sockets: JailSocket[];
}

/** What the entry program does before the command, in this order. A frame of the same name says that one ended well. */
export type JailStep = "environment" | "build" | "files";

/** The frames in which a set-up jail sends its layer. */
const LAYER_FRAMES = ["layer-repo", "layer-home", "layer-summary"] as const;
export type LayerFrame = (typeof LAYER_FRAMES)[number];
export const isLayerFrame = (kind: FrameKind): kind is LayerFrame => kind.startsWith("layer-");

/**
 * The entry program's standard output is a series of frames: a kind, a 32-bit length and that many bytes.
 * `started` tells a command's exit status from that of a jail that never came up.
 */
const FRAME_KINDS = ["started", "stdout", "stderr", "patch", "environment", "build", "files", ...LAYER_FRAMES] as const;
export type FrameKind = (typeof FRAME_KINDS)[number];

const HEADER_BYTES = 5;

export function encodeFrame(kind: FrameKind, payload: Buffer): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt8(FRAME_KINDS.indexOf(kind));
  header.writeUInt32BE(payload.length, 1);
  return Buffer.concat([header, payload]);
}

/** Hands each payload on in the pieces that it arrives in, so a forged length makes nothing pile up. */
export function frameDecoder(onPiece: (kind: FrameKind, piece: Buffer) => void): (chunk: Buffer) => void {
  let pending: Buffer = Buffer.alloc(0);
  let kind: FrameKind = "started";
  let remaining = 0;
  return (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= (remaining > 0 ? 1 : HEADER_BYTES)) {
      if (remaining === 0) {
        kind = FRAME_KINDS[pending.readUInt8()] ?? "stderr";
        remaining = pending.readUInt32BE(1);
        pending = pending.subarray(HEADER_BYTES);
      }
      const piece = pending.subarray(0, remaining);
      pending = pending.subarray(piece.length);
      remaining -= piece.length;
      onPiece(kind, piece);
    }
  };
}

/** In a clone: the paths of the head that it was made without, each ended by a zero byte. */
export const LEFT_OUT_LIST = ".git/info/left-out";
