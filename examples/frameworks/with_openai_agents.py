"""The OpenAI Agents SDK with memory: python with_openai_agents.py USER SESSION MESSAGE"""

import asyncio
import sys

from agents import Agent, Runner, set_default_openai_api, set_tracing_disabled
from agents.mcp import MCPServerStreamableHttp

from engram import AsyncEngram

set_tracing_disabled(True)  # A trace would upload the user's memories.
set_default_openai_api("chat_completions")  # Local model servers speak this one too.


async def chat(user: str, session: str, message: str) -> str:
    async with AsyncEngram() as engram:
        memory = engram.user(user)  # Take the id from your own sign-in, never from a message.
        context = await memory.context(message, session=session)
        async with MCPServerStreamableHttp({**memory.mcp_endpoint()}) as tools:
            agent = Agent("Bot", model="gpt-5-mini", instructions=context.text, mcp_servers=[tools])
            answer = (await Runner.run(agent, message)).final_output
        turns = [{"speaker": "user", "text": message}, {"speaker": "assistant", "text": answer}]
        await memory.append_turns(session, turns)
        return answer


if __name__ == "__main__":
    print(asyncio.run(chat(*sys.argv[1:])))
