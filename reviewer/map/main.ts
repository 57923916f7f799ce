import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { MAP_INPUT } from "../../domain/map/input.ts";
import { mapChange } from "./map-change.ts";

// Node would otherwise spend longer on optimizing a grammar than the map spends in it.
// On the command line, this flag would make V8 refuse every code cache, Node's own too.
setFlagsFromString("--liftoff-only");
const map = await mapChange(process.cwd(), JAIL_PATHS.grammars, JSON.parse(readFileSync(MAP_INPUT, "utf8")));
process.stdout.write(`${JSON.stringify(map)}\n`, () => process.exit(0));
