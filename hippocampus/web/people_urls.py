from allauth.account.views import logout
from allauth.socialaccount.providers.github import views as github
from allauth.socialaccount.providers.openid_connect import views as oidc
from django.urls import path

from hippocampus.web import graph
from hippocampus.web.activity.views import activity, recalls
from hippocampus.web.team import account, agents, joining, people, projects, tokens
from hippocampus.web.team.signin import SignInView
from hippocampus.web.team.sso import provider_view

# Only these of allauth's routes: its sign-up, email and reset pages do not exist here.
_signing_in = [
    path("accounts/login/", SignInView.as_view(), name="account_login"),
    path("accounts/logout/", logout, name="account_logout"),
    path("accounts/github/login/", provider_view("github", github.oauth2_login), name="github_login"),
    path(
        "accounts/github/login/callback/",
        provider_view("github", github.oauth2_callback),
        name="github_callback",
    ),
    path(
        "accounts/oidc/<slug:provider_id>/login/",
        provider_view("openid_connect", oidc.login),
        name="openid_connect_login",
    ),
    path(
        "accounts/oidc/<slug:provider_id>/login/callback/",
        provider_view("openid_connect", oidc.callback),
        name="openid_connect_callback",
    ),
    path("setup/<str:key>/", joining.setup, name="setup"),
    path("accounts/join/<str:key>/", joining.join, name="join"),
    path("accounts/set-password/<int:user_id>/<str:key>/", joining.set_password, name="set-password"),
]

urlpatterns = [
    *_signing_in,
    path("account/", account.account, name="account"),
    path("account/digest/try/", account.try_digest, name="try-digest"),
    path("account/providers/<slug:provider>/disconnect/", account.disconnect, name="disconnect-provider"),
    path("agents/", agents.agents, name="agents"),
    path("agents/<int:token_id>/", agents.first_use, name="first-use"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", tokens.revoke, name="revoke-token"),
    path("people/", people.people, name="people"),
    path("people/<int:user_id>/role/", people.set_role, name="set-role"),
    path("people/<int:user_id>/disable/", people.disable, name="disable-user"),
    path("people/<int:user_id>/enable/", people.enable, name="enable-user"),
    path(
        "people/invitations/<int:invitation_id>/revoke/", people.revoke_invitation, name="revoke-invitation"
    ),
    path("projects/", projects.projects, name="projects"),
    path("projects/<int:project_id>/", projects.project, name="project"),
    path(
        "projects/<int:project_id>/members/<int:user_id>/remove/",
        projects.remove_member,
        name="remove-member",
    ),
    path("projects/<int:project_id>/aliases/remove/", projects.remove_alias, name="remove-alias"),
    path("graph/", graph.page, name="graph"),
    path("graph/data/", graph.data, name="graph-data"),
    path("activity/", activity, name="activity"),
    path("activity/recalls/", recalls, name="activity-recalls"),
]
