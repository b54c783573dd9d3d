import type { PermissionOption, ToolKind } from "@agentclientprotocol/sdk";
import type { Access } from "./presets/preset.ts";

const READING: ToolKind[] = ["read", "search", "think"];

/**
 * The answer to every permission request, given at once since nobody is there to ask.
 * It never says "always": the agent would keep that in its settings, and stop asking.
 */
export function choosePermission(
  access: Access,
  kind: ToolKind,
  options: PermissionOption[],
): PermissionOption | undefined {
  const offered = (wanted: PermissionOption["kind"]): PermissionOption | undefined =>
    options.find((option) => option.kind === wanted);
  const isAllowed = access === "write" || READING.includes(kind);
  return (isAllowed ? offered("allow_once") : undefined) ?? offered("reject_once");
}
