"""Rebuild indexing/text/spacy_rules.json from the installed spaCy: python -m scripts.build_spacy_rules"""

import json
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import spacy
from spacy.attrs import ORTH

from tkr_search.indexing.text.spacy_rules import RULES_FILE, english_tokenizer


def installed_rules() -> dict[str, Any]:
    tokenizer = english_tokenizer()
    languages = sorted(file.parent.name for file in Path(spacy.__file__).parent.glob("lang/*/stop_words.py"))
    patterns = ("prefix_search", "suffix_search", "infix_finditer", "url_match")
    return {
        "patterns": {name: getattr(tokenizer, name).__self__.pattern for name in patterns},
        "special_cases": {
            text: [token[ORTH] for token in tokens] for text, tokens in sorted(tokenizer.rules.items())
        },
        "stop_words": {
            code: sorted(import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS) for code in languages
        },
    }


def main() -> None:
    [license_file] = (file for file in distribution("spacy").files or () if file.name == "LICENSE")
    notice = {"source": f"spaCy {spacy.__version__}, https://spacy.io", "license": license_file.read_text()}
    parts = (
        json.dumps({name: part}, ensure_ascii=False)[1:-1]
        for name, part in (notice | installed_rules()).items()
    )
    RULES_FILE.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main()
