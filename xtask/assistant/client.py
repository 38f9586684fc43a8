"""Lets a test drive an MCP server through the official client: a JSON request a line in, a JSON answer a line out."""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def call(session: ClientSession, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    steps: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        steps.append(message)

    result = await session.call_tool(tool, arguments, progress_callback=note)
    return {"failed": bool(result.is_error), "result": result.structured_content, "progress": steps}


async def main() -> None:
    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with stdio_client(server) as (reader, writer), ClientSession(reader, writer) as session:
        greeting = await session.initialize()
        tools = [tool.name for tool in (await session.list_tools()).tools]
        prompt = (await session.get_prompt("lab")).messages[0].content.model_dump()["text"]
        print(json.dumps({"instructions": greeting.instructions, "prompt": prompt, "tools": tools}), flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            request = json.loads(line)
            print(json.dumps(await call(session, request["tool"], request["arguments"])), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
