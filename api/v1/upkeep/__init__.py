"""Outcomes, trust, conflicts, and what a repository tells of its code."""

from django.urls import path

from api.v1.upkeep import code, conflicts, outcomes, trust

urlpatterns = [
    path("memories/<int:id>/outcome/", outcomes.OutcomeView.as_view()),
    path("outcome/", outcomes.LastRecallView.as_view()),
    path("memories/<int:id>/verify/", trust.VerifyView.as_view()),
    path("doubts/", trust.DoubtsView.as_view()),
    path("doubts/<int:id>/answer/", trust.AnswerView.as_view()),
    path("invalidate/", trust.InvalidateView.as_view()),
    path("conflicts/", conflicts.ConflictsView.as_view()),
    path("conflicts/<int:id>/settle/", conflicts.SettleView.as_view()),
    path("citations/", code.CitationsView.as_view()),
    path("citations/checked/", code.CheckedView.as_view()),
    path("commits/", code.CommitsView.as_view()),
]
