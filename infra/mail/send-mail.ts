import { createTransport } from "nodemailer";

export interface Mail {
  from: string;
  to: string;
  messageId: string;
  subject: string;
  text: string;
}

/** One plain address, with nothing that a header or an envelope could read as a second one. */
export function isAddress(text: string): boolean {
  return /^[^\s\p{Cc}@<>()[\],;:"\\]+@[^\s\p{Cc}@<>()[\],;:"\\]+$/u.test(text);
}

export async function sendMail(smtpUrl: string, { to, ...mail }: Mail): Promise<void> {
  const transport = createTransport(smtpUrl);
  try {
    await transport.sendMail({
      ...mail,
      to: { name: "", address: to },
      headers: { "Auto-Submitted": "auto-generated" },
    });
  } finally {
    transport.close();
  }
}
