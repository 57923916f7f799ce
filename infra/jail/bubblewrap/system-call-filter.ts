import { constants } from "node:os";

/**
 * Namespaces do not cover the kernel's key rings or sockets to a hypervisor (AF_VSOCK), and io_uring could open
 * such a socket unseen. `refused` numbers add_key, request_key, keyctl and io_uring_setup.
 */
const ARCHITECTURES: Partial<Record<NodeJS.Architecture, { id: number; socket: number; refused: number[] }>> = {
  x64: { id: 0xc000003e, socket: 41, refused: [248, 249, 250, 425] },
  arm64: { id: 0xc00000b7, socket: 198, refused: [217, 218, 219, 425] },
};
const AF_VSOCK = 40;
const FIRST_X32_CALL = 0x40000000;

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];
const OFFSETS = { call: 0, architecture: 4, firstArgument: 16 };
const load = (field: keyof typeof OFFSETS): Instruction => [0x20, 0, 0, OFFSETS[field]];
const ifEqual = (value: number): Instruction => [0x15, 0, 1, value];
const unlessEqual = (value: number): Instruction => [0x15, 1, 0, value];
const ifAtLeast = (value: number): Instruction => [0x35, 0, 1, value];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const REFUSE: Instruction = [0x06, 0, 0, 0x00050000 + constants.errno.ENOSYS];

function encode([code, skipIfTrue, skipIfFalse, operand]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}

/** A seccomp program in classic BPF, for the processors whose call numbers are listed above. */
export function systemCallFilter(): Buffer | undefined {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) return undefined;
  const program = [
    [load("architecture"), unlessEqual(architecture.id), REFUSE],
    [load("call"), ifAtLeast(FIRST_X32_CALL), REFUSE],
    ...architecture.refused.map((call) => [ifEqual(call), REFUSE]),
    [unlessEqual(architecture.socket), ALLOW],
    [load("firstArgument"), ifEqual(AF_VSOCK), REFUSE, ALLOW],
  ];
  return Buffer.concat(program.flat().map(encode));
}
