"""Models differ: one scores unrelated texts 0.05, another 0.75. Each is measured once on the same texts."""

from typing import NamedTuple

import numpy as np

from memories.embedding import Embedder
from memories.models.index import Calibration
from memories.sql import fetch

_ANSWERS = {
    "how do I reset my password?": "Passwords are reset from the account page, by a link sent by email.",
    "the build is very slow today": "Builds take long when the compiler cache is cold.",
    "where are the logs kept?": "Log files are written to the shared volume and rotated daily.",
    "the page loads with no styling": "A missing stylesheet usually means that static files were not collected.",
    "who approves a purchase?": "Orders above the limit need a signature from the finance lead.",
    "the printer keeps jamming": "Paper jams stop once the tray is filled no more than halfway.",
    "when should I water the plants?": "The office plants need water twice a week in summer.",
    "make a backup before the upgrade": "Take a snapshot of the disk before installing a new version.",
    "the certificate has expired": "Renew TLS certificates a month before they run out.",
    "how many days off do I get?": "Everyone has twenty-five days of paid holiday a year.",
    "the query takes a minute to return": "Slow lookups on the orders table were fixed by an index.",
    "my laptop will not join the wifi": "The wireless network needs the device to be registered first.",
}
# Scores are divided by the gap between related and unrelated. A tiny gap would magnify noise.
_LEAST_SPREAD = 0.05


class Scale(NamedTuple):
    model: int
    unrelated: float
    related: float
    centre: np.ndarray

    def meaning(self, cosine: float) -> float:
        """0 for an unrelated text, 1 for a typical answer, more for a close paraphrase."""
        return (cosine - self.unrelated) / (self.related - self.unrelated)

    def bits(self, vector: np.ndarray) -> bytes:
        """The vector at one bit a dimension, for a quick first pass over all sections."""
        return np.packbits(vector > self.centre).tobytes()


def stored(embedder: Embedder) -> Scale | None:
    """None until the indexer has measured the model. Until then no section has a vector of it either."""
    sql = "SELECT id, unrelated, related, centre FROM memories_calibration WHERE key = %s"
    for model, unrelated, related, centre in fetch(sql, [embedder.key]):
        return Scale(model, unrelated, related, np.frombuffer(centre, np.float32))
    return None


def measure(embedder: Embedder) -> Scale:
    answers = embedder.embed_documents(list(_ANSWERS.values()))
    cosines = np.array([embedder.embed_query(question) for question in _ANSWERS]) @ answers.T
    unrelated = float(cosines[~np.eye(len(answers), dtype=bool)].mean())
    related = max(float(cosines.diagonal().mean()), unrelated + _LEAST_SPREAD)
    centre = answers.mean(axis=0, dtype=np.float32)
    row, _ = Calibration.objects.get_or_create(
        key=embedder.key, defaults={"unrelated": unrelated, "related": related, "centre": centre.tobytes()}
    )
    return Scale(row.pk, unrelated, related, centre)
