import type { LayerPart } from "../../domain/environment/layer.ts";
import { messageOf } from "../../domain/errors.ts";
import { unpackLayer } from "./unpack.ts";

// The main program of a bubblewrap jail that does nothing but unpack one part of a layer from its standard input.

await unpackLayer(process.argv[2] as LayerPart, process.stdin).catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});
