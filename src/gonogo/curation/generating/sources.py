"""Documents cut into passages: which to write about next, and which are most like a text."""

import heapq
import html
import itertools
import math
import random
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gonogo.core import files, jsonio
from gonogo.core.errors import InputError, Problem, count, listing
from gonogo.text.content_words import content_words
from gonogo.text.sentences import spans

MAX_CORPUS_BYTES = 64 * 2**20
PASSAGE_LENGTH = 1500
"""Characters, at most."""
LEAST_WORDS = 5
"""Different content words, without which a passage is a heading or the like, and is only searched."""

_ENDINGS = (".md", ".mdx", ".markdown", ".txt", ".rst", ".adoc", ".html", ".htm", ".jsonl", "")
_ID_KEYS = ("doc_id", "id", "_id", "docno")
_TEXT_KEYS = ("text", "contents", "content", "body", "page_content")
_PARAGRAPH = re.compile(r"\n[ \t]*\n")

_TAG = re.compile(r"<!--|-->|<(/?)([A-Za-z!?][^\s/<>]*+)[^<>]*+>")
_HIDDEN = {"<!--": "-->"} | {name: name for name in ("script", "style", "nav", "template")}
_INLINE = ("a", "abbr", "b", "code", "em", "i", "kbd", "mark", "small", "span", "strong", "sub", "sup", "u")


@dataclass(frozen=True)
class Excerpt:
    doc_id: str
    number: int
    text: str
    title: str
    """The document's first line, which often says what a later passage is about."""

    @property
    def name(self) -> str:
        return f"{self.doc_id}#{self.number}"

    @property
    def shown(self) -> str:
        return self.text if self.number == 1 else f"(From: {self.title})\n\n{self.text}"


class Sources:
    def __init__(self, path: Path, leave_out: Collection[Path], notices: list[str]) -> None:
        self.passages = [
            Excerpt(doc_id, number, text, document.strip().partition("\n")[0][:150])
            for doc_id, document in _documents(path, leave_out, notices).items()
            for number, text in enumerate(_cut(document), 1)
        ]
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        self._sizes = []
        for position, passage in enumerate(self.passages):
            roots = content_words(passage.shown)
            self._sizes.append(len(roots))
            for root in roots:
                self._holders[root].append(position)
        worthwhile = (each for each, size in zip(self.passages, self._sizes, strict=True) if size >= LEAST_WORDS)
        self.worthwhile = list({each.text: each for each in reversed(list(worthwhile))}.values())[::-1]
        """Those that say enough to ask about, without copies."""
        self._usual_size = sum(self._sizes) / max(1, len(self._sizes))
        if not self.worthwhile:
            raise InputError(f"{path} has no text to write cases from", " ".join(notices))

    def spread(self, seed: int, used: Mapping[str, int]) -> list[Excerpt]:
        """A passage of each document in turn, in a seeded order. Those that have been `used` least come first."""
        chance = random.Random(seed)
        documents: defaultdict[str, list[Excerpt]] = defaultdict(list)
        for passage in self.worthwhile:
            documents[passage.doc_id].append(passage)
        ranked = []
        for place, passages in enumerate(chance.sample(list(documents.values()), len(documents))):
            chance.shuffle(passages)
            ranked += [((used.get(each.name, 0), turn, place), each) for turn, each in enumerate(passages)]
        return [passage for _, passage in sorted(ranked, key=lambda pair: pair[0])]

    def most_like(self, text: str, most: int) -> list[Excerpt]:
        """By BM25, with each word counted once in a passage."""
        scores: defaultdict[int, float] = defaultdict(float)
        for root in content_words(text):
            holders = self._holders.get(root, [])
            rarity = math.log(1 + (len(self.passages) - len(holders) + 0.5) / (len(holders) + 0.5))
            for position in holders:
                scores[position] += rarity / (1.3 + 0.9 * self._sizes[position] / self._usual_size)
        return [self.passages[position] for position in heapq.nlargest(most, scores, key=scores.__getitem__)]

    def partner(self, passage: Excerpt) -> Excerpt | None:
        """A passage on a related subject, from another document if there is one."""
        related = [
            each
            for each in self.most_like(passage.text, 30)
            if each.text != passage.text and len(content_words(each.text)) >= LEAST_WORDS
        ]
        return min(related, key=lambda each: each.doc_id == passage.doc_id, default=None)


def _documents(path: Path, leave_out: Collection[Path], notices: list[str]) -> dict[str, str]:
    if not path.exists():
        raise InputError(f"there is no folder {path}", "Name a folder of documents, or a JSON Lines file of them.")
    with files.reading(path):
        found = sorted(file for file in files.files_in(path) if file.resolve() not in leave_out)
        readable = [file for file in found if file.suffix.lower() in _ENDINGS]
        if sum(file.stat().st_size for file in readable) > MAX_CORPUS_BYTES:
            raise InputError(f"{path} holds more than the limit of {MAX_CORPUS_BYTES >> 20} MB", "Name a part of it.")
    unread = [file.name for file in found if file.suffix.lower() not in _ENDINGS]
    documents: defaultdict[str, list[str]] = defaultdict(list)
    for file in readable:
        name = file.name if file == path else file.relative_to(path).as_posix()
        if file.suffix.lower() == ".jsonl":
            for doc_id, text in _rows(file):
                documents[doc_id].append(text)
            continue
        try:
            text = files.read_text(file)
        except InputError as error:
            notices.append(f"A file was left out: {error}")
            continue
        if "\0" in text:
            unread.append(file.name)
        else:
            documents[jsonio.plain(name)].append(_visible(text) if file.suffix.lower().startswith(".htm") else text)
    if unread:
        notices.append(
            f"Left out, as not text, Markdown, HTML or JSON Lines: {count(len(unread), 'file')} ({listing(unread)})."
        )
    return {doc_id: "\n\n".join(texts) for doc_id, texts in documents.items()}


def _rows(file: Path) -> Iterator[tuple[str, str]]:
    for where, row in files.json_lines(file):
        if isinstance(row, Problem):
            raise InputError.of([row])
        fields = row if isinstance(row, dict) else {}
        doc_id = next((fields[key] for key in _ID_KEYS if fields.get(key) is not None), None)
        text = next((fields[key] for key in _TEXT_KEYS if isinstance(fields.get(key), str)), None)
        if doc_id is None or text is None:
            raise InputError("is not a document", 'Write each as {"id": ..., "text": ...}, or move the file.', where)
        yield jsonio.as_text(doc_id), f"{fields['title']}\n\n{text}" if fields.get("title") else text


def _cut(document: str) -> Iterator[str]:
    passage = ""
    for gap, piece in itertools.chain.from_iterable(map(_pieces, _PARAGRAPH.split(document))):
        if passage and len(passage) + len(gap) + len(piece) > PASSAGE_LENGTH:
            yield passage
            passage = ""
        passage = f"{passage}{gap}{piece}" if passage else piece
    if passage:
        yield passage


def _pieces(paragraph: str) -> Iterator[tuple[str, str]]:
    """The paragraph, or else its sentences, each with the white space before it."""
    paragraph, last = paragraph.strip(), 0
    for start, end in spans(paragraph) if len(paragraph) > PASSAGE_LENGTH else [(0, len(paragraph))]:
        for at in range(start, end, PASSAGE_LENGTH):
            yield paragraph[last:at][:8] if at else "\n\n", paragraph[at : (last := min(end, at + PASSAGE_LENGTH))]


def _visible(page: str) -> str:
    """The text of an HTML page. The standard parser takes quadratic time on some broken pages, and raises on others."""
    pieces, hidden_until, at = [], "", 0
    for tag in _TAG.finditer(page):
        name, closes = (tag[2] or tag[0]).lower(), bool(tag[1]) or tag[0] == "-->"
        if not hidden_until:
            pieces += [page[at : tag.start()], "" if name in _INLINE else " " if name in ("td", "th") else "\0"]
            hidden_until = "" if closes or tag[0].endswith("/>") else _HIDDEN.get(name, "")
        elif closes and name == hidden_until:
            hidden_until = ""
        at = tag.end()
    blocks = "".join([*pieces, "" if hidden_until else page[at:]]).split("\0")
    # A long run of digits is no character, and `unescape` would raise on it.
    texts = (html.unescape(re.sub(r"&#\d{9,}", " ", block)) for block in blocks)
    return "\n\n".join(filter(None, (" ".join(text.split()) for text in texts)))
