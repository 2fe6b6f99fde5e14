"""handoffs/, snapshots/, trails/ and scratchpad/."""

from django.urls import path

from api.v1.continuity import handoffs, working

urlpatterns = [
    path("handoffs/", handoffs.HandoffsView.as_view()),
    path("handoffs/latest/", handoffs.LatestHandoffView.as_view()),
    path("handoffs/<int:id>/", handoffs.HandoffView.as_view()),
    path("handoffs/<int:id>/resume/", handoffs.ResumeView.as_view()),
    path("snapshots/", working.SnapshotsView.as_view()),
    path("trails/", working.TrailsView.as_view()),
    path("scratchpad/", working.ScratchpadView.as_view()),
]
