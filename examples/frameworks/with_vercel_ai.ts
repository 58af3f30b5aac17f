// The Vercel AI SDK with memory: node with_vercel_ai.ts USER SESSION MESSAGE

import { createMCPClient } from "@ai-sdk/mcp";
import { openai } from "@ai-sdk/openai";
import { generateText, isStepCount } from "ai";
import { Engram } from "engram-graph";

const [user = "", session = "", message = ""] = process.argv.slice(2);

const memory = new Engram().user(user); // Take the id from your own sign-in, never from a message.
const context = await memory.context(message, { session });
const mcp = await createMCPClient({ transport: { type: "http", ...memory.mcpEndpoint() } });
try {
  const { text } = await generateText({
    model: openai.chat("gpt-5-mini"),
    instructions: context.text,
    prompt: message,
    tools: await mcp.tools(),
    stopWhen: isStepCount(10),
    telemetry: { isEnabled: false },
  });
  await memory.appendTurns(session, [
    { speaker: "user", text: message },
    { speaker: "assistant", text },
  ]);
  console.log(text);
} finally {
  await mcp.close();
}
