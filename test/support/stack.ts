function fromTestScript(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error("This test needs PostgreSQL, Temporal and bubblewrap. Run it with: npm test -- PATH");
  return value;
}

/** One server for all suites: use task queues and workflow ids of your own. */
export const temporalAddress = fromTestScript("ASSAY_TEST_TEMPORAL_ADDRESS");
export const postgresUrl = fromTestScript("ASSAY_TEST_DATABASE_URL");
