"""Drives apple-docs with the official Python client, in both protocol eras and over both transports.

Usage: official_client.py PATH_TO_BINARY
"""

import asyncio
import json
import sys
import traceback
import warnings
from collections.abc import AsyncIterator, Awaitable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import mcp_types as types
from mcp import Client, MCPDeprecationWarning, MCPError, StdioServerParameters

TIMEOUT = 30
STATUS, PLAYBOOK, TOPIC = "apple-docs://status", "swift://playbook", "swift://reference/testing"
Json = dict[str, Any]

# For each default tool: good arguments, a word of the answer, bad arguments and their error code.
TOOLS: dict[str, tuple[Json, str, Json, str]] = {
    "search_docs": ({"query": "NavigationStack"}, "iOS 16+", {"query": "View", "mode": "psychic"}, "usage"),
    "get_document": ({"uri": "NavigationStack"}, "struct NavigationStack", {"uri": "/documentation/No"}, "not_found"),
    "check_availability": ({"names": ["NavigationStack"], "target": "iOS 15"}, "#available(iOS 16", {}, "usage"),
    "list_members": ({"type": "View"}, "padding", {"type": "NoSuchType"}, "not_found"),
    "list_frameworks": ({}, "SwiftUI", {"colour": "red"}, "usage"),
    "swift_playbook": ({"topic": "testing"}, "Test first.", {"topic": "cooking"}, "not_found"),
    "doc_status": ({}, "index", {"colour": "red"}, "usage"),
    "build_index": ({}, "sample", {"force": "perhaps"}, "usage"),
}


@dataclass
class Connection:
    client: Client
    inbox: asyncio.Queue[Any]
    playbook: Path
    is_stateless: bool

    async def hears(self, method: str, **params: str) -> None:
        """Waits for a notification whose parameters contain the given texts."""
        async with asyncio.timeout(TIMEOUT):
            while True:
                message = await self.inbox.get()
                assert not isinstance(message, Exception), message
                if message.method == f"notifications/{method}" and all(
                    text in getattr(message.params, key) for key, text in params.items()
                ):
                    return

    @asynccontextmanager
    async def subscribed(self, *uris: str) -> AsyncIterator[None]:
        if self.is_stateless:
            async with self.client.listen(
                tools_list_changed=True, resources_list_changed=True, resource_subscriptions=uris
            ):
                yield
        else:
            for uri in uris:
                await self.client.subscribe_resource(uri)
            yield

    async def read(self, uri: str) -> str:
        (contents,) = (await self.client.read_resource(uri)).contents
        assert isinstance(contents, types.TextResourceContents) and contents.uri == uri, contents
        return contents.text

    async def tool_names(self) -> set[str]:
        return {tool.name for tool in (await self.client.list_tools()).tools}


async def refused(call: Awaitable[object], code: int = types.INVALID_PARAMS) -> None:
    try:
        await call
    except MCPError as error:
        assert error.code == code, error.code
    else:
        raise AssertionError("the request succeeded")


async def handshake(c: Connection) -> None:
    assert c.client.protocol_version == ("2026-07-28" if c.is_stateless else "2025-11-25")
    assert c.client.server_info and c.client.server_info.name == "apple-docs"
    assert "search_docs" in (c.client.instructions or "")


async def tools(c: Connection) -> None:
    listed = (await c.client.list_tools()).tools
    assert {tool.name for tool in listed} == {*TOOLS, "manage_toolsets"}
    assert all(tool.output_schema for tool in listed)
    for name, (good, word, bad, code) in TOOLS.items():
        result = await c.client.call_tool(name, good)
        assert not result.is_error and word in json.dumps(result.structured_content["data"]), result
        assert isinstance(result.content[0], types.TextContent) and word.lower() in result.content[0].text.lower()
        result = await c.client.call_tool(name, bad)
        error = result.structured_content["error"]
        assert result.is_error and error["code"] == code and error["remedy"], result
        # The client checks only successes by itself.
        await c.client.session.validate_tool_result(name, result)
    await refused(c.client.call_tool("no_such_tool"))


async def resources(c: Connection) -> None:
    listed = {resource.uri for resource in (await c.client.list_resources()).resources}
    assert listed == {STATUS, "apple-docs://frameworks", PLAYBOOK, TOPIC}, listed
    assert json.loads(await c.read(STATUS))["searchable"]
    assert json.loads(await c.read("apple-docs://frameworks"))["frameworks"][0]["name"] == "SwiftUI"
    assert "Be clear." in await c.read(PLAYBOOK)
    await refused(c.read("swift://reference/cooking"), types.INVALID_PARAMS if c.is_stateless else -32002)


async def templates(c: Connection) -> None:
    listed = {template.uri_template for template in (await c.client.list_resource_templates()).resource_templates}
    cases = [
        ("swift://reference/{topic}", "topic", "te", "testing", "Test first."),
        ("apple-docs://page/{+path}", "path", "documentation/SwiftUI/Nav", "NavigationStack", "struct NavigationStack"),
    ]
    assert listed == {case[0] for case in cases}, listed
    for uri, name, typed, ending, word in cases:
        result = await c.client.complete(types.ResourceTemplateReference(uri=uri), {"name": name, "value": typed})
        (value,) = (value for value in result.completion.values if value.endswith(ending))
        assert word in await c.read(uri.partition("{")[0] + value)


async def prompt(c: Connection) -> None:
    (listed,) = (await c.client.list_prompts()).prompts
    assert listed.name == "swift-playbook"
    for arguments, word in [(None, "Be clear."), ({"topic": "testing"}, "Test first.")]:
        (message,) = (await c.client.get_prompt(listed.name, arguments)).messages
        assert isinstance(message.content, types.TextContent) and word in message.content.text
    result = await c.client.complete(types.PromptReference(name=listed.name), {"name": "topic", "value": "T"})
    assert result.completion.values == ["testing"]
    await refused(c.client.get_prompt(listed.name, {"topic": "cooking"}))


async def progress(c: Connection) -> None:
    steps: list[float] = []

    async def record(progress: float, total: float | None, message: str | None) -> None:
        steps.append(progress)

    result = await c.client.call_tool("build_index", {"force": True}, progress_callback=record)
    assert result.structured_content["data"]["rebuilt"]
    assert steps and steps == sorted(set(steps)), steps


async def logging(c: Connection) -> None:
    if not c.is_stateless:
        await c.client.set_logging_level("debug")
    await c.client.call_tool("list_frameworks")
    await c.hears("message", level="debug", data="list_frameworks answered")
    await c.client.call_tool("get_document", {"uri": "/documentation/No"})
    await c.hears("message", level="warning", data="get_document failed")


async def status_subscription(c: Connection) -> None:
    await c.client.call_tool("build_index")  # Or the first build would be the one announced.
    async with c.subscribed(STATUS):
        await c.client.call_tool("build_index", {"force": True})
        await c.hears("resources/updated", uri=STATUS)


async def playbook_subscription(c: Connection) -> None:
    async with c.subscribed(TOPIC):
        assert "Test first." in await c.read(TOPIC)
        (c.playbook / "references/testing.md").write_text("Test first, and again.\n")
        await c.hears("resources/updated", uri=TOPIC)
        assert "and again" in await c.read(TOPIC)
        (c.playbook / "references/layout.md").write_text("Use stacks.\n")
        await c.hears("resources/list_changed")
        assert "layout" in {resource.name for resource in (await c.client.list_resources()).resources}


async def toolsets(c: Connection) -> None:
    async with c.subscribed():
        for change, is_listed in [("disable", False), ("enable", True)]:
            await c.client.call_tool("manage_toolsets", {change: ["playbook"]})
            await c.hears("tools/list_changed")
            assert ("swift_playbook" in await c.tool_names()) == is_listed


@asynccontextmanager
async def connect(binary: str, transport: str, era: str) -> AsyncIterator[Connection]:
    """Starts a server of its own for each check, so that no notification can be an earlier check's."""
    async with AsyncExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        playbook = scratch / "playbook"
        (playbook / "references").mkdir(parents=True)
        (playbook / "SKILL.md").write_text("Be clear.\n")
        (playbook / "references/testing.md").write_text("Test first.\n")
        env = {
            "APPLE_DOCS_CACHE_DIR": str(scratch / "cache"),
            "APPLE_DOCS_GUIDES_DIR": str(scratch / "guides"),
            "APPLE_DOCS_SWIFT_SKILL": str(playbook),
            "APPLE_DOCS_BRIDGE_COMMAND": "/usr/bin/false",
            "APPLE_DOCS_TOOLSETS": "docs,playbook,admin,manage",
        }
        server: StdioServerParameters | str = StdioServerParameters(command=binary, args=["--sample", "serve"], env=env)
        if transport == "http":
            process = await asyncio.create_subprocess_exec(
                binary, "--sample", "serve", "--http", "127.0.0.1:0", env=env, stderr=asyncio.subprocess.PIPE
            )
            stack.push_async_callback(process.wait)
            stack.callback(process.terminate)
            assert process.stderr
            server = (await asyncio.wait_for(process.stderr.readline(), TIMEOUT)).decode().split()[-1]
            assert server.startswith("http://127.0.0.1:"), server
        inbox: asyncio.Queue[Any] = asyncio.Queue()
        is_stateless = era == "stateless"
        client = Client(
            server,
            mode="auto" if is_stateless else "legacy",
            log_level="debug" if is_stateless else None,
            message_handler=lambda message: inbox.put(message),
            read_timeout_seconds=TIMEOUT,
        )
        yield Connection(await stack.enter_async_context(client), inbox, playbook, is_stateless)


async def main(binary: str) -> bool:
    checks = [handshake, tools, resources, templates, prompt, progress, logging]
    checks += [status_subscription, playbook_subscription, toolsets]
    cases = list(product(["stdio", "http"], ["initialize", "stateless"], checks))
    failed = 0
    for transport, era, check in cases:
        try:
            async with connect(binary, transport, era) as connection:
                await check(connection)
        except Exception:
            failed += 1
            print(f"FAILED {check.__name__} ({transport}, {era})\n{traceback.format_exc()}")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return not failed


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    # The older era's requests are deprecated, and its clients still send them.
    warnings.simplefilter("ignore", MCPDeprecationWarning)
    sys.exit(0 if asyncio.run(main(str(Path(sys.argv[1]).resolve()))) else 1)
