// Written by `hippocampus init`. `hippocampus uninstall` removes it.
// It turns OpenCode's events into hook events, so that all behaviour lives in the hook command.
import { spawn } from "node:child_process";

const COMMAND = ["hippocampus"];
const DEADLINE_MS = 2000;
const WATCHED_TOOLS = /^(bash|edit|multiedit|write|patch|apply_patch|hippocampus_.*)$/;

// Never rejects: a throw in a handler would fail the user's prompt.
function runHook(event) {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve({}), DEADLINE_MS);
    let output = "";
    const finish = () => {
      clearTimeout(timer);
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({});
      }
    };
    try {
      const child = spawn(COMMAND[0], COMMAND.slice(1), { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
      child.on("error", finish).on("close", finish);
      child.stdout.on("data", (piece) => (output += piece));
      child.stdin.on("error", () => {}).end(JSON.stringify(event));
    } catch {
      finish();
    }
  });
}

export const Hippocampus = async ({ client, directory }) => {
  const sessions = new Map(); // id -> the `source` of a SessionStart that is still due, or null
  const notesByCall = new Map();

  async function send(name, sessionID, fields = {}) {
    const reply = await runHook({ hook_event_name: name, session_id: sessionID, cwd: directory, ...fields });
    if (reply.systemMessage) {
      const toast = async () => client.tui.showToast({ body: { message: reply.systemMessage, variant: "warning" } });
      toast().catch(() => {});
    }
    return reply.hookSpecificOutput ?? {};
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      const source = sessions.has(sessionID) ? sessions.get(sessionID) : "startup";
      sessions.set(sessionID, null);
      const replies = [
        source ? await send("SessionStart", sessionID, { source }) : {},
        await send("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") }),
      ];
      const text = replies.flatMap((reply) => reply.additionalContext ?? []).join("\n\n");
      if (!text) return;
      // Parts replay in the order of their ids, and this one belongs after the prompt.
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}h`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      if (!WATCHED_TOOLS.test(tool)) return;
      const reply = await send("PreToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
      Object.assign(args, reply.updatedInput);
      // OpenCode has no way to add context to a call, so the note goes with its result.
      if (reply.additionalContext) notesByCall.set(callID, reply.additionalContext);
    },

    "tool.execute.after": async ({ tool, sessionID, callID }, result) => {
      const failed = tool === "bash" && result?.metadata?.exit;
      const reply = failed ? await send("PostToolUseFailure", sessionID, { tool_name: tool, error: result.output }) : {};
      const notes = [notesByCall.get(callID), reply.additionalContext].filter(Boolean);
      notesByCall.delete(callID);
      if (notes.length && result) result.output = [result.output, ...notes].join("\n\n");
    },

    "experimental.session.compacting": async ({ sessionID }) => {
      sessions.set(sessionID, "compact");
      await send("PreCompact", sessionID);
    },

    dispose: async () => {
      await Promise.all([...sessions.keys()].map((sessionID) => send("SessionEnd", sessionID)));
    },
  };
};
