import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { freePort, LOOPBACK, retryOnPortInUse } from "../../infra/stack/ports.ts";
import { supervise } from "../../infra/stack/supervise.ts";
import { ensureTestProgram } from "./programs.ts";

export interface Inbox {
  smtpUrl: string;
  /** `raw` is the whole message, with folded lines joined. */
  messages(): Promise<{ to: string[]; raw: string }[]>;
  stop(): Promise<void>;
}

const unfolded = (raw: string) => raw.replaceAll("=\r\n", "").replace(/\r\n[ \t]+/g, " ");

async function startMailpit(path: string): Promise<Inbox> {
  const folder = mkdtempSync(join(tmpdir(), "assay-mailpit-"));
  const [http, smtp] = (await Promise.all([freePort(), freePort()])).map((port) => `${LOOPBACK}:${port}`);
  const server = supervise({
    title: "Mailpit",
    path,
    args: [`--listen=${http}`, `--smtp=${smtp}`, "--disable-version-check", "--smtp-disable-rdns"],
    cwd: folder,
    env: { TMPDIR: folder },
    pidFile: join(folder, "pid"),
    stopSignal: "SIGKILL",
    orphanSignal: "SIGKILL",
  });
  const stopped = server.exit.then(() => rmSync(folder, { recursive: true, force: true }));
  const get = (route: string) => fetch(`http://${http}/${route}`);
  await server.ready(async () => (await get("readyz").catch(() => null))?.ok === true);
  return {
    smtpUrl: `smtp://${smtp}`,
    async messages() {
      type Recipients = { Address: string }[] | null;
      const list = (await (await get("api/v1/messages?limit=1000")).json()) as {
        messages: { ID: string; To: Recipients; Bcc: Recipients }[];
      };
      return Promise.all(
        list.messages.map(async ({ ID, To, Bcc }) => ({
          to: [...(To ?? []), ...(Bcc ?? [])].map(({ Address }) => Address),
          raw: unfolded(await (await get(`api/v1/message/${ID}/raw`)).text()),
        })),
      );
    },
    stop: () => server.stop().then(() => stopped),
  };
}

async function startSmtpServer(): Promise<Inbox> {
  process.stderr.write(
    "There is no Mailpit and no conda client to install it, so mail goes to the smtp-server package.\n",
  );
  const received: { to: string[]; raw: string }[] = [];
  const server = new SMTPServer({
    disabledCommands: ["AUTH", "STARTTLS"],
    disableReverseLookup: true,
    onData(stream, { envelope }, done) {
      text(stream).then((raw) => {
        received.push({ to: envelope.rcptTo.map(({ address }) => address), raw: unfolded(raw) });
        done();
      }, done);
    },
  });
  const port = await freePort();
  await new Promise<void>((resolve, reject) => {
    // The listener stays, since a sender that is killed in the middle of a message is an error here too.
    server.on("error", reject).listen(port, LOOPBACK, resolve);
  });
  return {
    smtpUrl: `smtp://${LOOPBACK}:${port}`,
    messages: async () => received,
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}

/** A real SMTP server that keeps what it gets. */
export async function startInbox(): Promise<Inbox> {
  const mailpit = await ensureTestProgram("mailpit");
  return mailpit ? retryOnPortInUse(() => startMailpit(mailpit)) : startSmtpServer();
}
