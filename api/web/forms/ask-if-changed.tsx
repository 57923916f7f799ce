import type { PageRequest } from "../page.ts";
import { confirmFirst } from "./confirm.tsx";
import type { Posted } from "./posted.ts";

const CHANGED = "_changed";

interface Props {
  /** What the person must have read, such as `patch`. It stays the same from one version to the next. */
  subject: string;
  version: string;
  warning: string;
}

/**
 * For a form that vouches for what its page shows. A live update can put another patch or commit under the same
 * button. The script then enables this field, and the submission meets a question.
 */
export function AskIfChanged({ subject, version, warning }: Props) {
  return <input type="hidden" name={CHANGED} value={warning} data-subject={subject} data-shows={version} disabled />;
}

export function confirmIfChanged(request: PageRequest, { params }: Posted): void {
  const consequences = params.get(CHANGED);
  if (consequences)
    confirmFirst(request, { title: "The page has changed. Go ahead?", consequences, confirm: "Go ahead" });
}
