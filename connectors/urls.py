from django.urls import path

from connectors.sources.webhook import webhook

urlpatterns = [path("webhooks/<slug:service>/<uuid:key>/", webhook, name="webhook")]
