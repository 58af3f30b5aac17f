"""Agno with memory: python with_agno.py USER SESSION MESSAGE"""

import asyncio
import sys

from agno.agent import Agent
from agno.models.openai import OpenAIChat
from agno.run import RunStatus
from agno.tools.mcp import MCPTools

from engram import AsyncEngram


async def chat(user: str, session: str, message: str) -> str:
    async with AsyncEngram() as engram:
        memory = engram.user(user)  # Take the id from your own sign-in, never from a message.
        context = await memory.context(message, session=session)
        async with MCPTools(**memory.mcp_endpoint()) as tools:
            agent = Agent(model=OpenAIChat("gpt-5-mini"), tools=[tools], telemetry=False)
            agent.system_message = context.text
            agent.resolve_in_context = False  # Braces in a memory are no template.
            run = await agent.arun(message)
        if run.status is not RunStatus.completed:  # Agno returns an error as if it were an answer.
            raise RuntimeError(run.content)
        answer = run.content
        turns = [{"speaker": "user", "text": message}, {"speaker": "assistant", "text": answer}]
        await memory.append_turns(session, turns)
        return answer


if __name__ == "__main__":
    print(asyncio.run(chat(*sys.argv[1:])))
