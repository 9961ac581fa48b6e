"""A judge of claims that goes by the letter: a claim is supported if a passage has it word for word."""

import re

from tests.support.judges import Judge


def numbered(blocks, noun):
    return {name: text for name, text in blocks.items() if re.fullmatch(rf"{noun}_\d+", name)}


def literal_judge(**overrides):
    """`overrides` are by a word of the claim: the fields in which the ruling on such a claim differs."""

    def ruling(claim, texts, labels):
        said = claim.rstrip(".")
        denial = said.replace(" is ", " is not ")
        if any(said in text for text in texts):
            found = {"verdict": labels[0], "quotation": said}
        elif denial != said and any(denial in text for text in texts):
            found = {"verdict": "contradicted", "quotation": denial}
        else:
            found = {"verdict": labels[1], "quotation": ""}
        for word, fields in overrides.items():
            found |= fields if word in claim else {}
        return {"reasoning": "I compared them.", "severity": "major"} | found

    def respond(blocks, schema):
        if "claims" in schema["properties"]:
            return {"claims": re.findall(r"\S[^.]*\.?", blocks["answer"])}
        if facts := numbered(blocks, "fact"):
            return {name: ruling(fact, [blocks["answer"]], ("stated", "missing")) for name, fact in facts.items()}
        passages, labels = numbered(blocks, "passage").values(), ("supported", "unsupported")
        return {name: ruling(claim, passages, labels) for name, claim in numbered(blocks, "claim").items()}

    return Judge(respond)
