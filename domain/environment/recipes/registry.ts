import { cargo } from "./cargo.ts";
import { go } from "./go.ts";
import { maven } from "./maven.ts";
import { npm } from "./npm.ts";
import { pip } from "./pip.ts";
import { pnpm } from "./pnpm.ts";
import type { Recipe } from "./recipe.ts";
import { uv } from "./uv.ts";
import { yarn } from "./yarn.ts";

/** Of a toolchain's recipes, the first that finds a project in a folder gets it. */
export const RECIPES: Recipe[] = [pnpm, yarn, npm, uv, pip, go, cargo, maven];
