"""Upkeep's reports, and its cards in the review queue and on a memory's page."""

from django.urls import path

from hippocampus.web.upkeep import decisions, reports

urlpatterns = [
    path("upkeep/", reports.overview, name="upkeep"),
    path("upkeep/never-opened/", reports.never_opened, name="never-opened"),
    path("upkeep/<int:run_id>/", reports.report, name="upkeep-report"),
    path("upkeep/<int:run_id>/undo/", reports.undo, name="upkeep-undo"),
    path("upkeep/conflicts/<int:conflict_id>/", decisions.conflict, name="conflict"),
    path("upkeep/conflicts/<int:conflict_id>/settle/", decisions.settle, name="conflict-settle"),
    path("upkeep/conflicts/<int:conflict_id>/reopen/", decisions.unsettle, name="conflict-reopen"),
    path("upkeep/doubts/<int:doubt_id>/answer/", decisions.answer, name="doubt-answer"),
    path("upkeep/doubts/<int:doubt_id>/reopen/", decisions.unanswer, name="doubt-reopen"),
    path("memories/<int:memory_id>/outcome/", decisions.outcome, name="memory-outcome"),
    path("memories/<int:memory_id>/verify/", decisions.verify, name="memory-verify"),
]
