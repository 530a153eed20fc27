"""What the table learns from: texts whose teacher vectors it copies, and pairs of texts that belong together."""

import random
import re
from collections import Counter
from dataclasses import dataclass

from corpus import PROSE_KINDS, TYPE_KINDS, Corpus, Page, random_span

HEADLINES = 40_000
PASSAGES = 10_000
SENTENCES = 35_000
SPANS = 100_000


@dataclass
class Pair:
    question: str
    answer: str
    # The family of the page. Two pairs of one family are not each other's wrong answers.
    family: int


def texts_to_copy(corpus: Corpus, seed: int) -> list[str]:
    """Only the phrases depend on the vocabulary, so that a change to it leaves the teacher little to do."""
    chance = random.Random(seed)
    described = [page for page in corpus.heads.values() if page.summary and not page.is_deprecated]
    sizes = Counter(page.framework for page in described)
    # A few huge frameworks repeat themselves, so a page of a large one is drawn less often.
    described.sort(key=lambda page: chance.random() * max(sizes[page.framework], 6000))
    sentences = sorted({sentence for page in described for sentence in page.sentences()})
    longer = [page.headline() for page in described[:HEADLINES]]
    longer += [page.passage() for page in described if page.opening][:PASSAGES]
    longer += chance.sample(sentences, min(SENTENCES, len(sentences)))
    sources = longer + sentences
    spans = [random_span(chance.choice(sources), chance) for _ in range(SPANS)]
    phrases = [phrase for phrases in corpus.phrases.values() for phrase in phrases]
    return [text for text in dict.fromkeys(longer + spans + phrases) if text]


def phrase_pairs(corpus: Corpus) -> list[Pair]:
    """In order of URI, so that neighbours are hard to tell apart."""
    pages = sorted((corpus.heads[family] for family in corpus.phrases), key=lambda page: page.uri)
    return [Pair(phrase, page.passage(), page.family) for page in pages for phrase in corpus.phrases[page.family]]


def page_pairs(corpus: Corpus) -> list[Pair]:
    """What the documentation itself says belongs together, in order of URI."""
    main = corpus.main_pages()
    bearers = Counter(page.name for page in main)
    by_name = {page.name: page for page in main if bearers[page.name] == 1 or page.kind in TYPE_KINDS}
    pairs: list[tuple[Page, str, str]] = []
    for page in main:
        if len(page.opening) > 60:
            pairs.append((page, page.opening, page.headline()))
        if page.kind not in PROSE_KINDS and page.summary:
            pairs.append((page, page.summary, page.full_name()))
    for page in corpus.pages:
        head = corpus.heads.get(page.family)
        if head is None or corpus.framework_use[head.framework] < 3:
            continue
        pairs += [(head, *section.partition(". ")[::2]) for section in page.sections]
        for sentence in page.sentences():
            names = re.findall(r"`(\w+)[^`]*`", sentence)
            named = next((by_name[name] for name in names if name in by_name and name != page.name), None)
            if named is not None and len(names) <= 2:
                pairs.append((named, re.sub(rf"`{named.name}[^`]*`", "", sentence), named.passage()))
    pairs.sort(key=lambda pair: pair[0].uri)
    distinct = {question: Pair(question, answer, page.family) for page, question, answer in pairs}
    return list(distinct.values())
