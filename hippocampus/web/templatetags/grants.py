from django import template

from api import grants

register = template.Library()
register.simple_tag(grants.connected_apps)
