"""The Language Server Protocol, on standard input and output."""

from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.workspace.position_codec import ServerTextPosition

from mln.editor.document import Document
from mln.errors import Problem
from mln.syntax.source import Statement


class _Server(LanguageServer):
    def __init__(self, dialect: str) -> None:
        super().__init__("mln", version("personfacts"))
        self.dialect = dialect
        self.documents: dict[str, Document] = {}

    def refresh(self) -> None:
        """One file's edit can mend or break any other."""
        opened = {uri: (Path(text.path).resolve(), text.source) for uri, text in self.workspace.text_documents.items()}
        closed = self.documents.keys() - opened.keys()
        self.documents = {uri: Document(path, self.dialect, dict(opened.values())) for uri, (path, _) in opened.items()}
        for uri in (*closed, *opened):
            problems = self.documents[uri].problems() if uri in opened else []
            diagnostics = [self._diagnostic(uri, problem) for problem in problems]
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics))

    def locate(self, uri: str, position: lsp.Position) -> tuple[Document, int]:
        place = self.workspace.get_text_document(uri).position_from_client_units(position)
        document = self.documents[uri]
        return document, sum(len(line) + 1 for line in document.text.split("\n")[: place.line]) + place.character

    def span(self, uri: str, line: int, column: int, length: int) -> lsp.Range:
        text = self.workspace.get_text_document(uri)
        ends = (ServerTextPosition(max(line, 0), max(column, 0) + extra) for extra in (0, length))
        return lsp.Range(*map(text.position_to_client_units, ends))

    def _diagnostic(self, uri: str, problem: Problem) -> lsp.Diagnostic:
        severity = lsp.DiagnosticSeverity.Error if problem.severity == "error" else lsp.DiagnosticSeverity.Warning
        span = self.span(uri, problem.line - 1, problem.column - 1, problem.length)
        return lsp.Diagnostic(span, problem.message, severity=severity, code=problem.code or None, source="mln")


def _hover(ls: _Server, params: lsp.HoverParams) -> lsp.Hover | None:
    document, offset = ls.locate(params.text_document.uri, params.position)
    text = document.hover(offset)
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text)) if text else None


def _definition(ls: _Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    document, offset = ls.locate(params.text_document.uri, params.position)
    locations = []
    for target in document.definitions(offset):
        file, line = target.position if isinstance(target, Statement) else (target, 1)
        start = lsp.Position(line - 1, 0)
        locations.append(lsp.Location(Path(file).resolve().as_uri(), lsp.Range(start, start)))
    return locations


def _completion(ls: _Server, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    uri = params.text_document.uri
    document, offset = ls.locate(uri, params.position)
    column = offset - document.text.rfind("\n", 0, offset) - 1
    return [
        lsp.CompletionItem(
            found.text,
            kind=lsp.CompletionItemKind[found.kind],
            detail=found.detail or None,
            documentation=found.description or None,
            text_edit=lsp.TextEdit(ls.span(uri, params.position.line, column - found.typed, found.typed), found.text),
        )
        for found in document.completions(offset)
    ]


def serve(dialect: str) -> None:
    server = _Server(dialect)
    for event in ("didOpen", "didChange", "didSave", "didClose"):
        server.feature(f"textDocument/{event}")(lambda ls, _params: ls.refresh())
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=['"', "@"]))(_completion)
    server.start_io()
