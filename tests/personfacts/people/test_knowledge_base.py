import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from pyoxigraph import Literal, QueryResultsFormat, RdfFormat, Store

from personfacts.errors import UserError
from personfacts.linking import check_kb
from personfacts.linking.knowledge import KnowledgeBase
from personfacts.linking.matching import matching_entity
from personfacts.outputs.weps import counts_in_weps
from personfacts.people.similarity import measures_of

PREFIXES = """
@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix dbo: <http://dbpedia.org/ontology/> . @prefix schema: <https://schema.org/> .
"""
TURTLE = f"""{PREFIXES}
:glaciologist wdt:P31 wd:Q5; rdfs:label "Mira Tolland"@en; wdt:P108 :larkmoor; wdt:P166 :medal; wdt:P27 :uk;
    wdt:P569 "1962-03-04T00:00:00Z"^^<http://www.w3.org/2001/XMLSchema#dateTime> .
:cellist a dbo:Person; rdfs:label "Mira Tolland"@en; dbo:occupation "cellist";
    dbo:birthPlace <http://dbpedia.org/resource/Elm_Bay> .
:ship a schema:Vehicle; rdfs:label "Mira Tolland"; schema:affiliation :larkmoor; schema:award "Blue Riband" .
:larkmoor rdfs:label "Larkmoor University"@en, "Universität Larkmoor"@de .
:medal rdfs:label "Polar Medal"@en . :uk rdfs:label "British"@en . :quartet rdfs:label "Tidewater Quartet" .
"""
EMPLOYER = ("affiliation", "Larkmoor University")


@pytest.fixture
def endpoint(monkeypatch):
    """Serves Turtle from a real store, on the loopback address."""
    monkeypatch.setenv("no_proxy", "*")
    store = Store()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            (query,) = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["query"]
            self.send_response(503 if self.path == "/busy" else 200)
            self.end_headers()
            answer = store.query(query).serialize(format=QueryResultsFormat.JSON)
            self.wfile.write(b"<html>" if self.path == "/page" else answer)

        def log_message(self, *arguments):
            pass

    def serve(turtle, path="sparql"):
        store.load(turtle, RdfFormat.TURTLE)
        return f"http://127.0.0.1:{server.server_port}/{path}"

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield serve
    server.shutdown()
    server.server_close()


@pytest.fixture(params=["file", "endpoint"])
def kb_of(request, tmp_path, endpoint):
    def write(turtle):
        (tmp_path / "kb.ttl").write_text(turtle, encoding="utf-8")
        return str(tmp_path / "kb.ttl")

    return write if request.param == "file" else endpoint


def test_each_namesake_gets_their_own_outside_facts(namesakes, kb_of):
    facts = [
        ("ice-1", *EMPLOYER),
        ("cello-1", "occupation", "cellist"),
        ("cello-1", "affiliation", "Tidewater Quartet"),
    ]
    people = namesakes.find(facts=facts, kb=kb_of(TURTLE))
    ice, cello, bread = people.profiles
    assert (ice.link, cello.link, bread.link) == ("http://example.org/glaciologist", "http://example.org/cellist", "")
    assert [(v.kind, v.link) for v in ice.attributes["affiliation"]] == [("stated", "http://example.org/larkmoor")]
    assert cello.attributes["affiliation"][0].link == "http://example.org/quartet"
    assert {fact.value for fact in people.facts} == {"Polar Medal", "1962-03-04", "British", "Elm Bay"}
    assert all(fact.kind == "outside" and not counts_in_weps(fact) for fact in people.facts)


@pytest.mark.parametrize(
    "facts",
    [
        [("occupation", "baker")],
        [("nationality", "British")],
        [EMPLOYER, ("dateofbirth", "1890")],
        [EMPLOYER, ("occupation", "cellist")],
    ],
    ids=["unlike", "too broad", "born otherwise", "fits two"],
)
def test_a_doubtful_person_is_not_linked(namesakes, endpoint, facts):
    assert namesakes.profile(*facts, kb=endpoint(TURTLE)).link == ""


def test_pages_with_nothing_in_common_meet_in_the_knowledge_base(namesakes, endpoint):
    texts = {"a": "Mira Tolland teaches at Larkmoor University.", "b": "The Polar Medal went to Mira Tolland."}
    facts = [("a", *EMPLOYER), ("b", "award", "Polar Medal")]
    assert not namesakes.find(texts, facts).merges
    (merge,) = namesakes.find(texts, facts, kb=endpoint(TURTLE)).merges
    assert merge.rules[0].rule == "same-entity"


def test_names_stay_text_in_a_query(kb_of):
    name = 'Mira "} Tolland'
    base = KnowledgeBase(kb_of(TURTLE.replace('"Mira Tolland"@en', str(Literal(name)))))
    assert len(base.people_named([name, "a\\u0022b", "a\nb"])[name]) == 2


def test_a_packed_file_with_a_byte_order_mark(tmp_path):
    (tmp_path / "KB.TTL.gz").write_bytes(gzip.compress(TURTLE.replace("\n", "\r\n").encode("utf-8-sig")))
    assert len(KnowledgeBase(str(tmp_path / "KB.TTL.gz")).people_named(["Mira Tolland"])["Mira Tolland"]) == 2


@pytest.mark.parametrize(("file", "message"), [("no.ttl", "no such file"), ("a.csv", "end in"), ("a.ttl", "line 1")])
def test_a_bad_file_is_named(tmp_path, file, message):
    for name in ("a.csv", "a.ttl"):
        (tmp_path / name).write_text("name,born\n")
    with pytest.raises(UserError, match=message):
        check_kb(str(tmp_path / file))


@pytest.mark.parametrize(("path", "message"), [("busy", "503"), ("page", "Is it an endpoint")])
def test_a_bad_endpoint_is_named(endpoint, path, message):
    with pytest.raises(UserError, match=message):
        KnowledgeBase(endpoint(TURTLE, path)).people_named(["Mira Tolland"])


def wikidata_claims(folder):
    for file in sorted(folder.glob("wikidata/P*.jsonl")):
        for row in map(json.loads, file.read_text(encoding="utf-8").splitlines()):
            yield f"wd:{row['sub_id']}", row["sub_label"], f"wdt:{file.stem}", f"wd:{row['obj_id']}", row["obj_label"]


def freebase_claims(folder):
    properties = {"institution": "dbo:almaMater", "profession": "dbo:occupation", "nationality": "dbo:nationality"}
    for line in (folder / "freebase/person_facts.tsv").read_text(encoding="utf-8").splitlines()[:5000]:
        person, relation, value = line.split("\t")
        if relation in properties and (person + value).replace("_", "").isalnum():
            name, label = (text.replace("_", " ").title() for text in (person, value))
            yield f":{person}", name, properties[relation], f":{value}", label


@pytest.mark.parametrize("read", [wikidata_claims, freebase_claims])
def test_people_of_real_slices_link_by_their_school_and_not_by_another(namesakes, shared_data, kb_of, read):
    claims = list(read(shared_data("knowledge-base")))
    turtle = "".join(
        f"{person} a dbo:Person; rdfs:label {Literal(name)}; {relation} {value}. {value} rdfs:label {Literal(label)}.\n"
        for person, name, relation, value, label in claims
    )
    schools = dict([(c[1], c[4]) for c in claims if c[2] in ("wdt:P69", "dbo:almaMater")][:150])
    bearers, measures = KnowledgeBase(kb_of(PREFIXES + turtle)).people_named(schools), measures_of(namesakes.step)

    def linked(name, school):
        return matching_entity([("school", school)], bearers[name], measures, lambda *_: "") is not None

    assert len(schools) > 100
    assert all(linked(name, school) for name, school in schools.items())
    assert not any(linked(name, "Larkmoor Polytechnic") for name in schools)
