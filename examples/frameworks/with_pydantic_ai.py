"""Pydantic AI with memory: python with_pydantic_ai.py USER SESSION MESSAGE"""

import asyncio
import sys

from pydantic_ai import Agent
from pydantic_ai.mcp import MCPToolset

from engram import AsyncEngram


async def chat(user: str, session: str, message: str) -> str:
    async with AsyncEngram() as engram:
        memory = engram.user(user)  # Take the id from your own sign-in, never from a message.
        context = await memory.context(message, session=session)
        endpoint = memory.mcp_endpoint()
        tools = MCPToolset(endpoint["url"], headers=endpoint["headers"])
        agent = Agent("openai-chat:gpt-5-mini", instructions=context.text, toolsets=[tools])
        answer = (await agent.run(message)).output
        turns = [{"speaker": "user", "text": message}, {"speaker": "assistant", "text": answer}]
        await memory.append_turns(session, turns)
        return answer


if __name__ == "__main__":
    print(asyncio.run(chat(*sys.argv[1:])))
