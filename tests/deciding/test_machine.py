"""A reviewer, two writers and an outsider take any action through any way in, with stale views, retries and undo.

For a long run: DECIDING_EXAMPLES=400 scripts/test -s tests/deciding
"""

import copy
import os
import random
from collections import Counter
from functools import partial
from itertools import count

import hypothesis
from django.core.cache import cache
from django.db import transaction
from django.test import TestCase
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memories import actions
from memories.models import Revision
from tests.cast import Person
from tests.deciding import promises, ways
from tests.deciding.store import OPEN, RESTRICTED, Store, words
from tests.deciding.ways import Request

EXAMPLES = int(os.environ.get("DECIDING_EXAMPLES", "6"))
STEPS = 25
seeds = st.integers(0, 2**32)


class Hand(random.Random):
    """The small choices within one step."""

    def __init__(self, seed, team):
        # Hypothesis likes to repeat a seed, which alone would repeat the step.
        super().__init__(f"{seed} {len(team.requests)} {len(team.views)}")
        self.team = team

    def word(self):
        return f"zq{next(self.team.numbers)}x"

    def status(self):
        return self.choice(["active", "pending", "resolved"])

    def memory(self):
        return self.choice(list(self.team.store.memories.values()))

    def person(self):
        team = self.team
        return self.choice([*[team.reviewer] * 3, team.agent, *team.writers * 2, team.outsider])


class Team(RuleBasedStateMachine):
    def __init__(self, reviewer, agent, writers, outsider, onlooker, new_folder, totals):
        super().__init__()
        self.reviewer, self.writers, self.outsider, self.totals = reviewer, writers, outsider, totals
        self.agent, self.onlooker = agent, onlooker
        new_folder()
        self.savepoint = transaction.savepoint()
        self.store, self.numbers = Store.read(), count()
        self.views, self.requests = [], []
        self.acknowledged, self.served, self.shown_to_reviewer, self.outsiders = set(), set(), set(), set()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def send(self, request):
        hypothesis.note(f"{request.person.user}: {request.label}")
        cache.clear()  # Nobody is this fast, and the rate limit knows it.
        with TestCase.captureOnCommitCallbacks(execute=True):
            reply = request.send()
        step = promises.Step(request, reply, self.store, Store.read())
        self.store = step.after
        self.totals.update(["steps", "refused" if reply.refused else "accepted", *step.new_actions])
        self.requests.append(request)
        self.remember(request.person, request.typed)
        if not reply.refused and reply.result != "rejected_before" and step.before != step.after:
            self.acknowledged |= request.typed
        self.outsiders |= step.after.open_to(self.outsider)
        self.check(step)
        self.served |= step.after.served_to_team()
        for view in reply.follow_ups:
            if reply.refused:  # The form comes back without a line that its sender had read and deleted.
                view.shown |= request.shown
            self.keep(view)
        return reply

    def check(self, step):
        promises.no_acknowledged_text_is_gone(self.acknowledged)
        promises.nobody_removes_a_line_unseen(step)
        promises.the_team_is_served_what_a_reviewer_was_shown(step, self.served, self.shown_to_reviewer)
        promises.a_writer_only_proposes_for_guarded_memories(step)
        promises.widening_is_meant(step)
        promises.the_outsider_reads_only_what_was_theirs(step, self.outsider, self.outsiders)
        promises.there_is_no_circle(step.after)
        promises.the_reply_is_true(step)
        promises.mirror_and_index_agree(step, self.onlooker)

    def remember(self, person, typed):
        if person is self.reviewer:
            self.shown_to_reviewer |= typed
        if person is self.outsider:
            self.outsiders |= typed

    def keep(self, view):
        assert view.person is not self.outsider or view.shown <= self.outsiders
        self.remember(view.person, view.shown)
        self.views.append(view)

    def look(self, person, pk, hand):
        """Tries a few ways in, as most have nothing to offer on some memories."""
        offered = {self.reviewer: ways.FOR_REVIEWERS, self.agent: ways.FOR_PROGRAMS}.get(
            person, ways.FOR_ANYONE
        )
        for way in hand.sample(offered, 3):
            if view := way(person, pk, hand):
                self.keep(view)
                return view
        return None

    def act(self, view, hand):
        if view:
            request = view.act(hand)
            request.shown = view.shown
            reply = self.send(request)
            if reply.follow_ups and hand.random() < 0.4:
                self.act(reply.follow_ups[0], hand)

    def create(self, person, hand, **given):
        given = {"project": OPEN, "name": f"note-{next(self.numbers)}", **given}
        given["body"] = "\n".join(hand.word() for _ in range(3))
        create = partial(ways.call, actions.create_memory, person.actor, given)
        self.send(Request(f"create {given}", person, create, typed=words(given)))
        return max(self.store.memories)

    @initialize(seed=seeds)
    def start(self, seed):
        hand = Hand(seed, self)
        self.create(self.reviewer, hand, pinned=hand.random() < 0.3)
        self.create(self.writers[0], hand)
        self.create(
            hand.choice([self.reviewer, *self.writers]),
            hand,
            **hand.choice([{"private": True}, {"project": RESTRICTED}]),
        )

    @precondition(lambda self: len(self.store.memories) < 6)
    @rule(seed=seeds)
    def write_a_note_that_may_reverse_another(self, seed):
        hand = Hand(seed, self)
        person, old = hand.person(), hand.memory()
        new = self.create(person, hand, project=hand.choice([OPEN, old["project__name"]]))
        if hand.random() < 0.6:
            supersede = partial(ways.call, actions.supersede_memory, person.actor, old["id"], new)
            self.send(Request(f"supersede {old['id']} by {new}", person, supersede))

    @rule(seed=seeds)
    def look_and_act(self, seed):
        hand = Hand(seed, self)
        self.act(self.look(hand.person(), hand.memory()["id"], hand), hand)

    @rule(seed=seeds)
    def act_while_someone_else_does(self, seed):
        hand = Hand(seed, self)
        pk, other = hand.memory()["id"], hand.person()
        if hand.random() < 0.5:
            self.act(self.look(other, pk, hand), hand)
        view = self.look(hand.choice([self.reviewer, hand.person()]), pk, hand)
        self.act(self.look(other, pk, hand), hand)
        self.act(view, hand)

    @precondition(lambda self: self.views)
    @rule(seed=seeds)
    def act_on_an_old_view(self, seed):
        hand = Hand(seed, self)
        self.act(hand.choice(self.views[-8:]), hand)

    @rule(seed=seeds)
    def retry(self, seed):
        self.send(Hand(seed, self).choice(self.requests[-3:]))

    @rule(seed=seeds)
    def undo(self, seed):
        hand = Hand(seed, self)
        person = hand.person()
        own = Revision.objects.filter(actor=person.user).exclude(action="created").order_by("-pk")
        if latest := list(own[:3]):
            revision = hand.choice(latest)
            undo = partial(ways.call, actions.undo, person.actor, [revision.pk])
            self.send(Request(f"undo {revision.memory_id} v{revision.version}", person, undo, is_undo=True))


def test_no_sequence_of_actions_breaks_a_promise(
    admin, writer, teammate, outsider, vault, settings, tmp_path_factory
):
    actions.set_member(admin.actor, vault, teammate.user, "writer")
    actions.ensure_project(admin.actor, OPEN)
    # The reviewer's own agent, whose token cannot review.
    agent = copy.copy(admin)
    agent.scopes, agent.actor = writer.scopes, admin.actor.proposing()
    for person in (admin, agent, writer, teammate, outsider):
        # Signed in before the savepoint that each example goes back to.
        assert person.web and person.api
    onlooker, totals = Person("onlooker", admin=True), Counter()

    def new_folder():
        settings.DATA_DIR = tmp_path_factory.mktemp("data")

    run_state_machine_as_test(
        lambda: Team(admin, agent, [writer, teammate], outsider, onlooker, new_folder, totals),
        settings=hypothesis.settings(
            max_examples=EXAMPLES,
            stateful_step_count=STEPS,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        ),
    )

    print(dict(totals))
    assert min(totals[kind] for kind in ("accepted", "refused", "approved", "edited", "undone")) > 0
