from django.urls import path, register_converter

from hippocampus.web.review import card_views, queue_views, rejections
from hippocampus.web.review.queue import Key


class KeyConverter:
    regex = "[mp][0-9]{1,18}v[0-9]{1,9}"

    def to_python(self, value: str) -> Key:
        return Key.parse(value)

    def to_url(self, value: Key | str) -> str:
        return str(value)


class NewMemoryKeyConverter(KeyConverter):
    regex = KeyConverter.regex.replace("[mp]", "m")


register_converter(KeyConverter, "card")
register_converter(NewMemoryKeyConverter, "new_card")

urlpatterns = [
    path("review/", queue_views.page, name="review"),
    path("review/more/", queue_views.more),
    path("review/rejected/", rejections.page),
    path("review/rejected/<int:pk>/reopen/", rejections.reopen),
    path("review/count/", queue_views.count),
    path("review/approve/", queue_views.decide_many, {"decision": "approve"}),
    path("review/reject/", queue_views.decide_many, {"decision": "reject"}),
    path("review/undo/", queue_views.undo_many),
    path("review/batches/<int:pk>/approve/", queue_views.approve_batch),
    path("review/batches/<int:pk>/undo/", queue_views.undo_batch),
    path("review/<card:key>/", card_views.show),
    path("review/<card:key>/approve/", card_views.approve),
    path("review/<card:key>/keep-both/", card_views.keep_both),
    path("review/<card:key>/reject/", card_views.reject),
    path("review/<card:key>/edit/", card_views.edit),
    path("review/<card:key>/undo/", card_views.undo),
    path("review/<new_card:key>/similar/", card_views.similar),
    path("review/<new_card:key>/merge/", card_views.merge),
    path("review/<new_card:key>/supersede/", card_views.supersede),
]
