import type { getStandingApproval } from "../../use-cases/approvals.ts";
import { Card } from "../parts/basics.tsx";
import { Button } from "../parts/form.tsx";

interface Props {
  approval: Awaited<ReturnType<typeof getStandingApproval>>;
  mayWithdraw: boolean;
}

/** For the pages of a pull request and of its fixes. Each needs the action `withdrawApproval`. */
export function StandingApproval({ approval: { approved_by }, mayWithdraw }: Props) {
  if (!approved_by) return null;
  return (
    <Card title="Later fixes are approved" id="standing-approval">
      <p>
        {approved_by.login} approved this pull request's later fixes in advance. Each is pushed with nobody looking,
        unless it fails its tests.
      </p>
      {mayWithdraw && <Button name="withdrawApproval" label="Withdraw the approval" />}
    </Card>
  );
}
