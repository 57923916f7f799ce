import { namedPage } from "../input.ts";
import {
  grantInput,
  instanceGrantInput,
  listInstanceGrants,
  listRepositoryGrants,
  setInstanceGrant,
  setRepositoryGrant,
} from "../use-cases/access-grants.ts";
import {
  collaboratorInput,
  listCollaborators,
  removeCollaborator,
  setCollaborator,
} from "../use-cases/collaborators.ts";
import { listPeople, peopleQuery, personInput, unlinkPerson, updatePerson } from "../use-cases/people.ts";
import { listView } from "../views/common.ts";
import {
  changedCollaboratorView,
  changedPersonView,
  collaboratorView,
  grantView,
  personView,
} from "../views/people.ts";
import { route } from "./route.ts";

const R = "/repos/{owner}/{repo}";
const grants = listView(grantView);

export const peopleRoutes = [
  route("GET", "/users", listPeople, { summary: "List people", query: peopleQuery, response: listView(personView) }),
  route("PATCH", "/users/{login}", updatePerson, {
    summary: "Promote, demote, disable or enable a person",
    body: personInput,
    response: changedPersonView,
  }),
  route("DELETE", "/users/{login}/identity", unlinkPerson, {
    summary: "Unlink an account from its provider, and end its sessions and tokens",
  }),
  route("GET", "/instance/access", listInstanceGrants, {
    summary: "List what everyone and groups have on every repository",
    response: grants,
  }),
  route("PUT", "/instance/access", setInstanceGrant, {
    summary: "Change the access of everyone, or of one group, to every repository",
    body: instanceGrantInput,
    response: grants,
  }),
  route("GET", `${R}/access`, listRepositoryGrants, {
    summary: "List what everyone and groups have",
    response: grants,
  }),
  route("PUT", `${R}/access`, setRepositoryGrant, {
    summary: "Change the access of everyone, or of one group",
    body: grantInput,
    response: grants,
  }),
  route("GET", `${R}/collaborators`, listCollaborators, {
    summary: "List collaborators",
    query: namedPage,
    response: listView(collaboratorView),
  }),
  route("PUT", `${R}/collaborators/{login}`, setCollaborator, {
    summary: "Give access",
    body: collaboratorInput,
    response: changedCollaboratorView,
  }),
  route("DELETE", `${R}/collaborators/{login}`, async (...call) => void (await removeCollaborator(...call)), {
    summary: "Take access away, and with it their shares, approvals of later fixes and agents' access",
  }),
];
