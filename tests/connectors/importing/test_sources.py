import os

import pytest

from connectors.formats import sources
from connectors.formats.documents import PastLimit, Unreadable
from tests.connectors.importing.samples import Read, note, read, write, zipped


def test_a_zip_bomb_is_refused_before_it_is_unpacked(tmp_path):
    with pytest.raises(PastLimit, match="limit of 500 times"):
        read(
            tmp_path, "bomb.zip", zipped({"a.md": note("a"), "conversations.json": b" " * (17 * sources.MIB)})
        )


def test_archives_nested_past_the_limit_are_refused(tmp_path):
    three_deep = zipped({"a.zip": zipped({"b.zip": zipped({"a.md": note("a")})})})

    assert len(read(tmp_path, "fine.zip", three_deep).memories) == 1
    with pytest.raises(PastLimit, match="limit of 3 levels"):
        read(tmp_path, "deep.zip", zipped({"c.zip": three_deep}))


@pytest.mark.parametrize(("limit", "value"), [("FILES", 2), ("UNPACKED_BYTES", 250)])
def test_limits_count_across_inner_archives(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(sources, limit, value)
    inner = zipped({"a.md": "One", "b.md": "Two"})

    with pytest.raises(PastLimit, match="limit"):
        read(tmp_path, "x.zip", zipped({"1.zip": inner, "2.zip": inner}))


def test_paths_that_lead_out_and_damaged_members_are_named(tmp_path):
    found = read(
        tmp_path,
        "x.zip",
        zipped({"../up.md": "No", "/abs.md": "No", "in.zip": "no zip", "shop\\a.md": "Yes"}),
    )

    assert [(m["project"], m["body"]) for m in found.memories] == [("shop", "Yes")]
    assert found.left_out.keys() == {"../up.md", "/abs.md", "in.zip"}


def test_the_folder_that_was_zipped_is_no_project(tmp_path):
    files = {"notes/shop/a.md": note("a"), "notes/b.md": note("b"), "__MACOSX/notes/._b.md": b"\0\5"}

    assert {m["project"] for m in read(tmp_path, "Archive.zip", zipped(files)).memories} == {
        "shop",
        "general",
    }


def test_links_that_lead_out_and_pipes_are_not_opened(tmp_path):
    write(tmp_path, {"elsewhere.md": "Not part of it", "notes/a.md": note("a")})
    (tmp_path / "notes/out.md").symlink_to(tmp_path / "elsewhere.md")
    (tmp_path / "notes/loop.md").symlink_to("loop.md")
    os.mkfifo(tmp_path / "notes/pipe.md")

    found = Read(tmp_path / "notes")

    assert (found.bodies, found.left_out.keys()) == (["It runs on node-07."], {"out.md", "loop.md"})


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04cut", "damaged"), (zipped({"a.py": "x"}), "no file in a format")]
)
def test_an_archive_with_nothing_to_read_is_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read(tmp_path, "x.zip", content)
