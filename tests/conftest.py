import pytest
from django.core.cache import cache
from django.utils.module_loading import import_string
from django_q.models import OrmQ
from django_q.signing import SignedPackage
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from benchmarks.harness import Server
from memories import actions, embedding
from memories.actor import SCOPES
from tests.cast import Person

hypothesis_settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def same_examples_on_every_run():
    """Even when seeded, Hypothesis draws constants from the source of whatever modules earlier tests imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(providers, "_get_local_constants", providers.Constants)
        yield


@pytest.fixture(autouse=True)
def data_dir(settings, tmp_path_factory):
    """Each test mirrors into its own folder. Only a test with `transactional_db` commits, and so writes files."""
    settings.DATA_DIR = tmp_path_factory.mktemp("data")
    cache.clear()
    return settings.DATA_DIR


@pytest.fixture
def admin(db):
    return Person("admin", scopes=SCOPES, admin=True)


@pytest.fixture
def reviewer(db):
    return Person("reviewer", scopes=SCOPES, reviews_all=True)


@pytest.fixture
def writer(db):
    return Person("writer")


@pytest.fixture
def teammate(db):
    return Person("teammate")


@pytest.fixture
def outsider(db):
    """A writer like any other, who is no member of `vault`."""
    return Person("outsider")


@pytest.fixture
def vault(admin, reviewer, writer, teammate):
    """A restricted project."""
    project = actions.ensure_project(admin.actor, "vault")
    for person, role in ((reviewer, "reviewer"), (writer, "writer"), (teammate, "reader")):
        actions.set_member(admin.actor, project, person.user, role)
    return actions.configure_project(admin.actor, project, restricted=True)


@pytest.fixture
def run_jobs(db):
    """Run what waits on django-q2, as the worker would."""

    def run():
        while queued := OrmQ.objects.order_by("pk").first():
            task = SignedPackage.loads(queued.payload)
            queued.delete()
            function = import_string(task["func"]) if isinstance(task["func"], str) else task["func"]
            function(*task["args"], **task["kwargs"])

    return run


@pytest.fixture
def model(monkeypatch):
    """The real default model, loaded in this process."""
    monkeypatch.delenv("HIPPOCAMPUS_EMBEDDER")
    embedding.reset()
    assert embedding.wait_until_ready(600), embedding.status()
    yield embedding.get_embedder()
    monkeypatch.undo()
    embedding.reset()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real `hippocampus serve` without a model, shared by the tests: give each its own project."""
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
