import { getInstanceUsage, instanceUsageQuery } from "../use-cases/instance-usage.ts";
import { instanceUsageView, usageCsv } from "../views/usage.ts";
import { route } from "./route.ts";

export const usageRoutes = [
  route("GET", "/instance/usage", getInstanceUsage, {
    summary: "Read runs, dollars and what became of findings, by repository, author, model or day",
    query: instanceUsageQuery,
    response: instanceUsageView,
    csv: (usage) => ({ name: `assay-usage-by-${usage.by}-${usage.from}-to-${usage.to}.csv`, text: usageCsv(usage) }),
  }),
];
