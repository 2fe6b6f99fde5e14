from django.urls import path

from hippocampus.web.memory import buttons, editor, linking, page

urlpatterns = [
    path("memories/new/", editor.new, name="new-memory"),
    path("memories/preview/", editor.preview),
    path("memories/line/", editor.line),
    path("memories/names/", linking.complete),
    path("memories/link/", linking.follow),
    path("memories/<int:pk>/", page.show, name="memory"),
    path("memories/<int:pk>/history/", page.history),
    path("memories/<int:pk>/served/", page.served),
    path("memories/<int:pk>/edit/", editor.edit, name="edit-memory"),
    path("memories/<int:pk>/link/", linking.accept),
    path("memories/<int:pk>/mark/", buttons.mark),
    path("memories/<int:pk>/trust/", buttons.set_trust),
    path("memories/<int:pk>/delivery/", buttons.set_delivery),
    path("memories/<int:pk>/supersede/", buttons.supersede),
    path("memories/<int:pk>/archive/", buttons.archive),
    path("memories/<int:pk>/restore/", buttons.restore),
    path("memories/<int:pk>/reopen/", buttons.reopen),
    path("memories/<int:pk>/history/<int:version>/", page.version),
    path("memories/<int:pk>/revert/<int:version>/", buttons.revert),
]
