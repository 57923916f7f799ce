import { openJail } from "../../infra/jail/open-jail.ts";
import { describeProofs } from "../support/proof-behaviour.ts";

describeProofs(() => openJail(() => {}));
