// One chat in Cursor's SDK, with the user's settings. Each line of input is a prompt.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const { Agent } = createRequire(`${process.argv[2]}/`)("@cursor/sdk");
const agent = await Agent.create({
  apiKey: "dummy",
  model: { id: "mock" },
  local: { cwd: process.cwd(), settingSources: ["user", "project"] },
});
for await (const prompt of createInterface({ input: process.stdin })) {
  const result = await (await agent.send(prompt)).wait();
  if (result.status !== "finished") throw new Error(JSON.stringify(result));
}
await agent[Symbol.asyncDispose]();
process.exit(0);
