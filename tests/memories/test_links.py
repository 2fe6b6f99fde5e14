import pytest

from memories import actions, links, lookup
from memories.errors import Clash, NotFound


def test_a_link_dangles_until_its_target_exists(reviewer):
    source = reviewer.save("See [[Cópia Diária]].")
    assert links.targets(reviewer.actor, source) == {"Cópia Diária": None}

    target = reviewer.save("At two.", name="copia-diaria")

    assert links.targets(reviewer.actor, source) == {"Cópia Diária": target}
    assert links.backlinks(reviewer.actor, target) == [source]


def test_a_link_prefers_its_own_project_unless_it_names_another(reviewer):
    there, here = reviewer.save("There.", name="db", project="blog"), reviewer.save("Here.", name="db")

    source = reviewer.save("[[db]], [[Blog/db|theirs]], [[db#Backups]], [[nowhere/db]]")

    assert list(links.targets(reviewer.actor, source).values()) == [here, there, here, None]


def test_brackets_in_code_are_no_links():
    assert links.written_in("`[[ -f a ]]`\n```\n[[ -d b ]]\n```\n[[real]]") == ["real"]


def test_links_show_nothing_hidden(reviewer, writer, teammate):
    public = reviewer.save("See [[diary]].", name="public")
    diary = writer.save("About [[public]].", name="diary", private=True)

    assert links.targets(teammate.actor, public) == {"diary": None}
    assert links.backlinks(teammate.actor, public) == []
    assert links.backlinks(writer.actor, public) == [diary]


def test_my_own_memory_wins_a_lookup(reviewer, writer, teammate):
    shared, own = reviewer.save("Ours.", name="db"), writer.save("Mine.", name="db", private=True)

    assert (lookup.by_name(writer.actor, "db"), lookup.by_name(teammate.actor, "db")) == (own, shared)


def test_a_name_in_two_projects_lists_them(reviewer):
    reviewer.save("A.", name="db")
    blog = reviewer.save("B.", name="db", project="blog")

    with pytest.raises(Clash, match="blog, shop"):
        lookup.by_name(reviewer.actor, "db")
    assert lookup.by_name(reviewer.actor, "blog/db") == blog


def test_a_write_never_lands_on_a_near_match(reviewer):
    reviewer.save("Templates.", name="C++ build")

    with pytest.raises(NotFound) as missing:
        lookup.by_name(reviewer.actor, "C# build", exact=True)
    assert missing.value.details["similar_names"] == ["C++ build"]
    given = {"project": "shop", "name": "C# build", "body": "Generics."}
    assert actions.save_memory(reviewer.actor, given).result == "created"
