"""`mln lsp` in a process of its own, driven by pygls's client."""

import asyncio
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

SCHEMA = """\
// The word before a mention.
Label(mention, word)
Fact(mention, attribute)
attribute = {"phone", "fax"}
// A telephone number.
define Phone(m) = Fact(m, "phone")
"""
RULES = """\
include "schema.mln"
// after-tel: a number after its label.
Label(m, "tel") => Phone(m)
// labelled: any label.
Label(m, +w) => Fact(m, +a)
1 Label(m, "😀") ^ Lable(m, "x") => Phone(m)
"""
WEIGHTS = "@format\t1\nafter-tel\t2.25\nlabelled\t0.5\ttel\tphone\nlabelled\t-1.5\tfax\tphone\n"


class Editor:
    def __init__(self, client, path):
        self.client, self.file = client, lsp.TextDocumentIdentifier(path.as_uri())
        self.published = asyncio.Queue()
        client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))

    async def open(self, text):
        item = lsp.TextDocumentItem(self.file.uri, "mln", 1, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return list((await self.published.get()).diagnostics)

    async def change(self, text):
        changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
        document = lsp.VersionedTextDocumentIdentifier(version=2, uri=self.file.uri)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, changes))
        return list((await self.published.get()).diagnostics)

    async def hover(self, *place):
        found = await self.client.text_document_hover_async(lsp.HoverParams(self.file, lsp.Position(*place)))
        return found and found.contents.value

    async def definition(self, *place):
        found = await self.client.text_document_definition_async(lsp.DefinitionParams(self.file, lsp.Position(*place)))
        return [(location.uri.rpartition("/")[2], location.range.start.line) for location in found]

    async def complete(self, *place):
        found = await self.client.text_document_completion_async(lsp.CompletionParams(self.file, lsp.Position(*place)))
        return {item.label: item for item in found}


async def edit(editor):
    (error,) = await editor.open(RULES.replace("\n", "\r\n"))
    assert error.message == "Lable is not declared; did you mean Label?"
    assert (error.range.start.line, error.range.start.character, error.range.end.character) == (5, 19, 24)  # UTF-16

    assert await editor.hover(2, 1) == (
        "Label(mention, word)\nThe word before a mention.\n\n"
        "after-tel: weight 2.25 (learned)\na number after its label."
    )
    assert (await editor.hover(4, 6)).startswith("m: mention\n\nlabelled: 2 learned weights by w, a; largest:\n  -1.5")
    assert await editor.hover(1, 12) is None
    assert await editor.definition(2, 21) == [("schema.mln", 5)]
    assert await editor.definition(0, 12) == [("schema.mln", 0)]

    (warning,) = await editor.change('include "schema.mln"\n1 Label(m, "tel") => Fact(m, "phoen")')
    assert (warning.severity, warning.code) == (lsp.DiagnosticSeverity.Warning, "unknown-constant")

    assert await editor.change('include "schema.mln"\n1 Label(m, "tel") => Ph') != []
    phone = (await editor.complete(1, 23))["Phone"]
    assert (phone.documentation, phone.text_edit.range.start.character) == ("A telephone number.", 21)
    await editor.change('include "schema.mln"\n1 Label(m, "a, b") => Fact(m, "p')
    assert list(await editor.complete(1, 32)) == ['"fax"', '"phone"']

    # With no include, the file is understood from the others in its folder.
    assert await editor.change('1 Label(m, "tel") => Phone(m)') == []
    assert "weight 1 (written)" in await editor.hover(0, 0)


def test_an_editing_session(tmp_path):
    (tmp_path / "schema.mln").write_text(SCHEMA)
    (tmp_path / "step.weights.tsv").write_text(WEIGHTS)

    async def session():
        client = LanguageClient("test", "1")
        editor = Editor(client, tmp_path / "rules.mln")
        await client.start_io(sys.executable, "-m", "mln.cli", "lsp")
        try:
            await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
            client.initialized(lsp.InitializedParams())
            await asyncio.wait_for(edit(editor), 60)
        finally:
            await client.shutdown_async(None)
            client.exit(None)
            await client.stop()

    asyncio.run(session())
