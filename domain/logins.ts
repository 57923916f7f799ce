import { z } from "zod";

/** Wide enough for an email address, which is the login of a person who comes through a sign-in proxy. */
export const loginSchema = z
  .string()
  .max(254)
  .regex(/^\w[\w.+'=%@[\]-]*$/, "must be a name or an email address, in ASCII and without spaces");

/** Without an `@`, so that nobody can take a colleague's address before they sign in. */
export const agentLoginSchema = z
  .string()
  .max(64)
  .regex(/^\w[\w.-]*(\[bot\])?$/, "must be made of letters, digits, dots, dashes and underscores");

/** Made on the first start, unless ASSAY_ADMINS names someone. */
export const FIRST_ADMIN = "admin";
