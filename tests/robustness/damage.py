"""Ways to damage a file: in its bytes, in its text, or in the values of its JSON."""

import copy
import json

from annsim.rules.registry import RULES

SLIPS = [*"()[]{},.:;=+-*/^%<@'\"\\\n\0 0129ekuxyj_²（٣温\ud800", "1e308", "1e999"]
SLIPS += ["9" * 12, "9" * 400, "^9^9^9", "(" * 120, "-" * 400, "1e-320", "sin", "min(", "(k-9999)"]
SLIPS += ["None", "True", "...", "*1e300", "/0", " if x else ", "lambda: ", ".real", "x=", "nan"]
NUMBERS = [0, 1, 2, 3, -1, 7, 0.5, 1000, 10**6, 2**31, 2**63, 10**30, 1e-300, 1e300, -1e300]
STRANGERS = [None, True, "", "x", "\ud800", [], {}, [[]], [None], {"array": 0}, float("nan"), -1]


def places(node, path=()):
    """Every path into a document. A long list is stood for by its ends."""
    if isinstance(node, list):
        node = {i: node[i] for i in {0, len(node) // 2, len(node) - 1} if node}
    for key, child in node.items() if isinstance(node, dict) else ():
        yield (*path, key)
        yield from places(child, (*path, key))


def at(node, path):
    for key in path:
        node = node[key]
    return node


def slipped(texts, dice):
    """One of the texts, with a few slips of the hand."""
    text = dice.choice(texts)
    for _ in range(dice.choice([1, 1, 1, 2, 4])):
        spot = dice.randrange(len(text) + 1)
        rest = text[spot + dice.choice([0, 0, 1, 1, 6]) :]
        text = text[:spot] + dice.choice([*SLIPS, ""]) + rest
    return text


def damaged_bytes(raw, dice):
    """The bytes with one of them changed, some dropped, or the end cut off."""
    raw, spot = bytearray(raw), dice.randrange(len(raw))
    raw[spot : spot + dice.choice([1, 1, 1, 30, len(raw)])] = [dice.randrange(256)]
    return bytes(raw)


def damaged_json(document, other, dice, favoured=("run", "memory")):
    """The bytes of a damaged copy, and the harm in words. Some values come from `other`."""
    if dice.random() < 0.06:
        return damaged_bytes(json.dumps(document).encode(), dice), "bytes"
    document = copy.deepcopy(document)
    harms = [_change(document, other, dice, favoured) for _ in range(dice.choice([1, 1, 1, 2, 3]))]
    return json.dumps(document).encode(), " ".join(harms)


def _change(document, other, dice, favoured):
    """Most changes are plausible, since those are the ones that get past the reader."""
    paths = list(places(document))
    if not paths:
        return ""
    path, inside = dice.choice(paths), [it for it in paths if it[: len(favoured)] == favoured]
    if inside and dice.random() < (0.15 if favoured[0] == "run" else 0.7):
        path = dice.choice(inside)
    elif dice.random() < 0.4:  # nearer the root, where one part has to agree with another
        path = path[: dice.randint(1, 4)]
    parent, old, way = at(document, path[:-1]), at(document, path), dice.random()
    if way < 0.06:
        del parent[path[-1]]
        return f"{path} deleted"
    if way < 0.16:
        new = dice.choice(STRANGERS)
    elif path[-1] == "rule" and isinstance(old, dict):
        new = {"name": dice.choice(sorted(RULES))}
    elif isinstance(old, bool):
        new = not old
    elif isinstance(old, int | float):
        new = dice.choice([*NUMBERS, old + 1, old - 1, -old, 2 * old])
    elif isinstance(old, list) and old and way < 0.7:
        new = dice.choice([old[:-1], old[1:], old + old[-1:], old[::-1], old[:1], [], old * 2])
    elif isinstance(old, str) and way < 0.5:
        new = slipped([old], dice)
    else:  # what the other has under the same key
        twins = [each for each in places(other) if each[-1] == path[-1]]
        new = at(other, dice.choice(twins)) if twins else None
    parent[path[-1]] = copy.deepcopy(new)
    return f"{path} = {str(new)[:70]}"
