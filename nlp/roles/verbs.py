"""Which role each grammatical function has, by class of verb; and the nouns that stand for verbs."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class VerbClass:
    subject: str = "agent"
    object: str = "patient"  # also the subject of a passive
    prepositions: Mapping[str, str] = field(default_factory=dict)
    lone_subject: str | None = None  # without an object, if that differs: "prices rose"
    clause: str | None = None  # a clause as complement, if that differs from the object
    addressee: bool = False  # a person as object is the recipient: "told her", "was awarded the prize"


DEFAULT = VerbClass(clause="theme")
COMPLEMENT = "attribute"
PREPOSITIONS = {"from": "source", "as": COMPLEMENT, "to": "goal", "into": "result", "about": "topic"}

_CLASSES = [
    (
        VerbClass("theme", COMPLEMENT),
        "be become remain seem appear stay prove sound weigh cost measure",
    ),
    (VerbClass(prepositions={"to": "agent"}), "bear"),
    (VerbClass(prepositions={"to": "patient", "with": "patient", "from": "patient"}), "marry wed remarry divorce"),
    (VerbClass(object="co-agent", prepositions={"with": "co-agent"}), "meet fight collaborate cooperate agree consult"),
    (VerbClass(object="theme", prepositions={"for": "theme", "at": "theme"}), "look search seek apply"),
    (VerbClass("patient"), "die perish suffer"),
    (
        VerbClass(object="theme", prepositions={"for": "beneficiary", "with": "co-agent", "under": "co-agent"}),
        "work serve act function volunteer play practise practice",
    ),
    (
        VerbClass(object="theme", prepositions={"with": "theme", "in": "topic"}),
        "graduate major specialize specialise qualify",
    ),
    (
        VerbClass(object="topic", prepositions={"under": "source", "with": "source"}),
        "study learn read memorize",
    ),
    (
        VerbClass(object="topic", prepositions={"to": "recipient", "for": "topic"}, addressee=True),
        "teach tell ask show inform advise warn remind email notify assure instruct urge",
    ),
    (
        VerbClass(object="topic", prepositions={"to": "recipient"}),
        "say state announce report explain mention claim argue suggest note add reply respond answer insist admit "
        "indicate reveal confirm propose recommend complain comment lecture request demand",
    ),
    (
        VerbClass(object="topic", prepositions={"to": "co-agent", "with": "co-agent"}),
        "talk speak chat discuss",
    ),
    (
        VerbClass(object="theme", prepositions={"to": "recipient", "with": "theme"}, addressee=True),
        "give award grant offer present confer bestow lend pay sell provide supply hand owe promise donate assign",
    ),
    (
        VerbClass(object="theme", prepositions={"to": COMPLEMENT, "for": COMPLEMENT}, clause=COMPLEMENT),
        "appoint elect reelect name nominate designate promote ordain crown commission call dub consider deem declare "
        "label vote rank regard describe",
    ),
    (
        VerbClass(object="theme"),
        "receive win earn get obtain gain acquire accept inherit take buy purchase collect hold keep attend join lead "
        "head direct manage run chair represent hire employ recruit choose select pick use find leave visit enter "
        "follow start begin finish complete continue stop end try attempt know think believe understand remember "
        "forget guess assume suppose expect decide plan intend mean support allow let help do check order catch carry "
        "remove avoid miss lose save spend review defend protect publish perform write sing quit resign "
        "retire found establish achieve secure attain share maintain conduct launch initiate implement issue file sign "
        "invite handle treat capture seize grab abandon accuse identify imagine face oversee supervise command",
    ),
    (
        VerbClass(object="theme", prepositions={"to": "destination", "into": "destination", "onto": "destination"}),
        "send bring put place ship deliver forward post attach throw push pull submit",
    ),
    (
        VerbClass(object="theme", prepositions={"to": "destination", "into": "destination"}, lone_subject="theme"),
        "go come move travel return arrive emigrate immigrate migrate relocate transfer walk fly drive flee fall",
    ),
    (VerbClass("theme", "theme"), "live reside exist happen occur sit stand lie wait belong settle emerge"),
    (VerbClass("pivot", "theme"), "have own possess need want require contain include lack wish hope"),
    (
        VerbClass("experiencer", "stimulus"),
        "see hear feel notice watch like love hate enjoy admire appreciate fear prefer respect trust wonder care",
    ),
    (
        VerbClass("stimulus", "experiencer"),
        "please surprise impress interest disappoint amaze annoy scare satisfy affect hurt inspire",
    ),
    (
        VerbClass(object="product"),
        "create build make design develop produce form invent compose construct generate",
    ),
    (
        VerbClass(lone_subject="patient"),
        "change increase decrease grow rise improve open close break expand decline drop",
    ),
]
VERBS = {verb: verb_class for verb_class, verbs in _CLASSES for verb in verbs.split()}

# Verbs whose subject is also that of an infinitive after their object: "promised her to come".
SUBJECT_CONTROL = frozenset(("promise", "use", "take", "spend", "leave", "have", "need", "make", "do"))


def _pairs(text: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in text.split())


# "her marriage to Jo": the possessor is the subject.
EVENTS = _pairs(
    "death:die marriage:marry wedding:marry divorce:divorce graduation:graduate study:study work:work service:serve "
    "retirement:retire resignation:resign arrival:arrive return:return move:move emigration:emigrate visit:visit "
    "attendance:attend receipt:receive specialization:specialize teaching:teach leadership:lead completion:complete "
    "creation:create development:develop invention:invent founding:found establishment:establish decision:decide "
    "request:request use:use support:support review:review statement:state discussion:discuss attempt:attempt"
)
# "her election as mayor": the possessor is the object.
PASSIVE_EVENTS = _pairs(
    "birth:bear appointment:appoint election:elect reelection:reelect nomination:nominate promotion:promote "
    "ordination:ordain education:educate training:train employment:employ selection:select"
)
# "Jo, founder of Acme": whoever the noun describes is the subject.
DOERS = _pairs(
    "founder:found cofounder:found winner:win recipient:receive holder:hold graduate:graduate alumnus:graduate "
    "alumna:graduate student:study teacher:teach owner:own leader:lead director:direct manager:manage creator:create "
    "inventor:invent author:write resident:reside"
)
