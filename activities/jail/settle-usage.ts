import type { Dependencies } from "../support/dependencies.ts";
import { settleUsage } from "./launch-jail.ts";

export const createSettleUsage = (deps: Dependencies) => settleUsage.bind(null, deps);
