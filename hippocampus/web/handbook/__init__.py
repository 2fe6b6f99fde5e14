from django.urls import path

from hippocampus.web.handbook import views

urlpatterns = [
    path("handbook/", views.handbook, name="handbook"),
    path("handbook/export/", views.export, name="handbook-export"),
]
