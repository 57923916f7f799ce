// npm runs this after an install and before packing, so the packages are there and must not be installed again.
import { build } from "./bundles.js";

await build();
