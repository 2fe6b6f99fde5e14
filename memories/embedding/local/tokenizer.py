"""Text to token ids, with whichever library the prepared folder is for."""

from collections.abc import Callable
from pathlib import Path

from memories.embedding.base import SetupError, encodable
from memories.embedding.local.manifest import PIECES, TOKENIZER


class Tokenizer:
    def __init__(self, folder: Path, lower_case: bool) -> None:
        self._lower_case = lower_case
        self._encode, empty_pair = (_sentence_pieces if (folder / PIECES).exists() else _tokenizers)(folder)
        self.start, self.between, self.end = empty_pair[:1], empty_pair[1:-1], empty_pair[-1:]

    def ids(self, text: str) -> list[int]:
        """All of the text's tokens, without the marks around them."""
        return self._encode(encodable(text.lower() if self._lower_case else text))


def _sentence_pieces(folder: Path) -> tuple[Callable[[str], list[int]], list[int]]:
    from sentencepiece import SentencePieceProcessor

    pieces = SentencePieceProcessor(model_file=str(folder / PIECES))
    # XLM-R puts its padding token before the pieces, which moves each up by one, and its unknown token at 3.
    return lambda text: [piece + 1 if piece else 3 for piece in pieces.encode(text)], [0, 2, 2, 2]


def _tokenizers(folder: Path) -> tuple[Callable[[str], list[int]], list[int]]:
    import tokenizers

    tokenizers.set_max_threads(1)
    definition = tokenizers.Tokenizer.from_file(str(folder / TOKENIZER))
    definition.padding = definition.truncation = None
    compiled = definition.compile()
    empty_pair = list(compiled.encode(("", "")).ids)
    if len(empty_pair) < 3:
        raise SetupError("the model's tokenizer does not mark a text's start and end as BERT's does")

    def encode(text: str) -> list[int]:
        # A "[SEP]" in someone's note is text, not a mark.
        return list(compiled.encode(text, add_special_tokens=False, encode_special_tokens=True).ids)

    return encode, empty_pair
