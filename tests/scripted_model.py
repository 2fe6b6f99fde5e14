"""A stand-in for the model, as a `command:` program that gives prepared answers in turn."""

import json

_PROGRAM = """#!/bin/sh
folder=$(dirname "$0")
number=$(ls "$folder" | grep -c '^asked')
cat > "$folder/asked-$number"
{ pwd; ls -A; echo "nested=$HIPPOCAMPUS_NESTED"; } > "$folder/place"
[ -f "$folder/answer-$number" ] || { echo "Not logged in" >&2; exit 1; }
cat "$folder/answer-$number"
"""


def note(description, *quotes, **fields):
    return {
        "kind": "rule",
        "description": description,
        "body": f"{description}.",
        "quotes": list(quotes),
        **fields,
    }


def drafts(*notes):
    return {"notes": list(notes)}


def placement(relation, note=1, **fields):
    return {"placements": [{"draft": 1, "relation": relation, "note": note, "reason": "As said.", **fields}]}


class ScriptedModel:
    """With no answer left, it fails as a program does that is logged out."""

    def __init__(self, folder):
        self.folder, self.program = folder, folder / "model"
        folder.mkdir()
        self.program.write_text(_PROGRAM)
        self.program.chmod(0o755)

    def will_answer(self, *answers):
        for number, answer in enumerate(answers, len(self.prompts)):
            (self.folder / f"answer-{number}").write_text(
                answer if isinstance(answer, str) else json.dumps(answer)
            )

    @property
    def prompts(self):
        return [
            (self.folder / f"asked-{at}").read_text() for at in range(len(list(self.folder.glob("asked-*"))))
        ]
